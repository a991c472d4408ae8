#include "server/base/log.h"

#include <errno.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 20, GATHER_MICROSECONDS = 10000, LAST_WRITE_SECONDS = 2 };

/* There is one standard error, so there is one log. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    pthread_t writer;
    size_t filling, size;
    json_int_t dropped_lines;
    bool is_stopping;
} the_log = {.lock = PTHREAD_MUTEX_INITIALIZER, .has_news = PTHREAD_COND_INITIALIZER};

static char buffers[2][BUFFER_BYTES];

static void *write_lines(void *unused) {
    for (bool is_last = false; !is_last;) {
        pthread_mutex_lock(&the_log.lock);
        while (!the_log.size && !the_log.is_stopping)
            pthread_cond_wait(&the_log.has_news, &the_log.lock);
        const char *lines = buffers[the_log.filling];
        size_t size = the_log.size;
        json_int_t dropped_lines = the_log.dropped_lines;
        is_last = the_log.is_stopping;
        the_log.filling = !the_log.filling;
        the_log.size = 0;
        the_log.dropped_lines = 0;
        pthread_mutex_unlock(&the_log.lock);

        fwrite(lines, 1, size, stderr);
        if (dropped_lines)
            log_event("warning", "log_overflow", json_pack("{s:I}", "lines", dropped_lines));
        if (!is_last)
            usleep(GATHER_MICROSECONDS);
    }
    return unused;
}

void log_start(void) {
    if (pthread_create(&the_log.writer, NULL, write_lines, NULL) != 0)
        abort();
}

void log_stop(void) {
    pthread_mutex_lock(&the_log.lock);
    the_log.is_stopping = true;
    pthread_cond_signal(&the_log.has_news);
    pthread_mutex_unlock(&the_log.lock);
    struct timespec deadline = {.tv_sec = time(NULL) + LAST_WRITE_SECONDS};
    if (pthread_timedjoin_np(the_log.writer, NULL, &deadline) == ETIMEDOUT)
        _exit(EXIT_SUCCESS); /* nobody reads the log, and exit would wait for stderr's lock */
}

void log_event(const char *level, const char *event, json_t *fields) {
    char now[TIME_TEXT_SIZE], members[4096], line[sizeof members + 256];
    time_format(wall_clock_ms(), now);
    size_t size = json_dumpb(fields, members, sizeof members,
                             JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(6));
    json_decref(fields);
    size = size <= sizeof members ? size : 0;
    size = (size_t)snprintf(line, sizeof line,
                            "{\"time\":\"%s\",\"level\":\"%s\",\"event\":\"%s\"%s%.*s}\n", now,
                            level, event, size ? "," : "", (int)size, members);

    pthread_mutex_lock(&the_log.lock);
    if (the_log.size + size <= BUFFER_BYTES) {
        memcpy(buffers[the_log.filling] + the_log.size, line, size);
        the_log.size += size;
    } else {
        the_log.dropped_lines++;
    }
    pthread_cond_signal(&the_log.has_news);
    pthread_mutex_unlock(&the_log.lock);
}

void log_error(const char *event, const Error *error) {
    log_event(
        "error", event,
        json_pack("{s:s, s:s}", "code", ERROR_KINDS[error->code].code, "detail", error->detail));
}
