#include "server/base/basics.h"

#include <errno.h>
#include <time.h>

int64_t wall_clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

double steady_clock_ms(void) {
    return (double)uv_hrtime() / 1e6;
}

void time_format(int64_t wall_ms, char text[TIME_TEXT_SIZE]) {
    struct tm parts;
    gmtime_r(&(time_t){wall_ms / 1000}, &parts);
    size_t length = strftime(text, TIME_TEXT_SIZE, "%FT%T", &parts);
    snprintf(text + length, TIME_TEXT_SIZE - length, ".%03dZ", (int)(wall_ms % 1000));
}

void *must_have(void *allocation) {
    if (!allocation) {
        fputs("frustumd: out of memory\n", stderr);
        abort();
    }
    return allocation;
}

char *json_to_text(const json_t *value) {
    return must_have(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15)));
}

typedef struct {
    uv_work_t request;
    Step *work, *then;
} Offload;

static void run_work(uv_work_t *request) {
    ((Offload *)request)->work(request->data);
}

static void run_then(uv_work_t *request, int status) {
    (void)status;
    ((Offload *)request)->then(request->data);
    free(request);
}

void offload(uv_loop_t *loop, Step *work, Step *then, void *data) {
    Offload *offloaded = ALLOCATE(Offload);
    *offloaded = (Offload){.request.data = data, .work = work, .then = then};
    uv_queue_work(loop, &offloaded->request, run_work, run_then);
}

bool fail_with_errno(Context *context, const char *action) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        return fail(context, ERROR_STORAGE_FULL,
                    "There is no room on the disk to %s. Delete models or jobs, or enlarge the "
                    "disk of data_dir.",
                    action);
    return fail(context, ERROR_INTERNAL, "The service cannot %s: %m.", action);
}
