#include "tests/support/daemon.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "protocol/frame.h"
#include "tests/support/http.h"
#include "tests/support/nats.h"

enum { MAX_DAEMONS = 8, MAX_ARGUMENTS = 48, PATIENCE_MS = 30000 };

static TestDaemon shared, own[MAX_DAEMONS];
static size_t own_count;

void pause_or_fail(int waited_ms, const char *condition, const char *file, int line) {
    if (waited_ms > PATIENCE_MS)
        fail_test_at(file, line, "Gave up waiting until %s", condition);
    usleep(5000);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static char scratch[128];

static void remove_scratch(void) {
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *scratch_folder(void) {
    if (!*scratch) {
        snprintf(scratch, sizeof scratch, "%s/frustum-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
        assert_non_null(mkdtemp(scratch));
        atexit(remove_scratch);
    }
    return scratch;
}

const char *read_text_file(Context *context, const char *path) {
    MemorySink text = memory_sink();
    char piece[4096];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    for (ssize_t size; file >= 0 && (size = read(file, piece, sizeof piece)) > 0;)
        assert_true(sink_write(context, &text.sink, piece, (size_t)size));
    close(file);
    return memory_string(context, memory_sink_bytes(&text));
}

const char *write_scratch_file(Context *context, const char *name, Bytes bytes) {
    const char *path = memory_format(context, "%s/%s", scratch_folder(), name);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    assert_int_equal(write(file, bytes.data, bytes.size), bytes.size);
    close(file);
    return path;
}

const char *write_false_worker(Context *context, const char *reply) {
    const char *script =
        memory_format(context,
                      "#!/bin/sh\nprintf '\\2\\0\\0\\0\\%o\\0\\0\\000%s' >&3\n"
                      "head -c %zu <&3 >/dev/null\nprintf '%s' >&3\nexec cat <&3 >/dev/null\n",
                      (unsigned)strlen(FRUSTUM_VERSION), FRUSTUM_VERSION,
                      sizeof(FrameHeader) + sizeof(WorkerSetup) + 1, reply);
    return write_scratch_file(context, "worker", bytes_of_string(script));
}

static void give_folders(TestDaemon *daemon) {
    static int number;
    *daemon = (TestDaemon){0};
    snprintf(daemon->data_dir, sizeof daemon->data_dir, "%s/data-%d", scratch_folder(), ++number);
    snprintf(daemon->log_path, sizeof daemon->log_path, "%s/log-%d", scratch_folder(), number);
}

TestDaemon *daemon_new(void) {
    if (getenv("FRUSTUM_TEST_URL"))
        skip();
    assert_true(own_count < MAX_DAEMONS);
    give_folders(&own[own_count]);
    return &own[own_count++];
}

bool store_is_embedded(void) {
    return !getenv("FRUSTUM_TEST_NATS");
}

static void spawn(TestDaemon *daemon, const char *flags) {
    char program[256], words[2048], *rest = words;
    snprintf(program, sizeof program, "%s/frustumd", getenv("FRUSTUM_TEST_BUILD") ?: "build");
    snprintf(words, sizeof words, "--listen 127.0.0.1:0 --workers 1 %s %s %s",
             store_is_embedded() ? "" : "--nats",
             store_is_embedded() ? "" : nats_for_folder(daemon->data_dir), flags);
    char *arguments[MAX_ARGUMENTS] = {program, "--data-dir", daemon->data_dir};
    for (size_t count = 3;
         count < MAX_ARGUMENTS - 1 && (arguments[count] = strtok_r(NULL, " ", &rest));)
        count++;
    int log = open(daemon->log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    daemon->pid = fork();
    if (daemon->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log, STDERR_FILENO);
        setenv("FRUSTUM_API_KEY", daemon->key ? daemon->key : "", true);
        execv(program, arguments);
        _exit(127);
    }
    close(log);
    assert_true(daemon->pid > 0);
}

static bool has_logged_url(TestDaemon *daemon) {
    Context context;
    context_init(&context);
    const char *log = read_text_file(&context, daemon->log_path), *url = strstr(log, "\"url\":\"");
    bool is_found = url && sscanf(url, "\"url\":\"%255[^\"]", daemon->url) == 1;
    if (!is_found && waitpid(daemon->pid, NULL, WNOHANG) != 0) {
        daemon->pid = 0;
        fail_test("The daemon did not start: %s", read_text_file(&context, daemon->log_path));
    }
    context_release(&context);
    return is_found;
}

static void wait_until_ready(TestDaemon *daemon) {
    Context context;
    context_init(&context);
    wait_until(http_get(&context, daemon, "/readyz").status == 200);
    context_release(&context);
}

void daemon_launch_unready(TestDaemon *daemon, const char *flags) {
    spawn(daemon, flags);
    wait_until(has_logged_url(daemon));
}

void daemon_launch(TestDaemon *daemon, const char *flags) {
    daemon_launch_unready(daemon, flags);
    wait_until_ready(daemon);
}

TestDaemon *daemon_start(const char *flags) {
    TestDaemon *daemon = daemon_new();
    daemon_launch(daemon, flags);
    return daemon;
}

int daemon_stop(TestDaemon *daemon, int signal) {
    int status = 0;
    assert_true(daemon->pid > 0);
    kill(daemon->pid, signal);
    wait_until(waitpid(daemon->pid, &status, WNOHANG) != 0);
    daemon->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int daemon_run(TestDaemon *daemon, const char *flags) {
    spawn(daemon, flags);
    return daemon_stop(daemon, 0);
}

void assert_daemon_refuses(Context *context, TestDaemon *daemon, const char *flags,
                           const char *words) {
    assert_in_range(daemon_run(daemon, flags), 1, 2);
    assert_holds(read_text_file(context, daemon->log_path), words);
}

static size_t list_children(Context *context, pid_t parent, pid_t *pids, size_t room) {
    char *list = (char *)read_text_file(
        context, memory_format(context, "/proc/%d/task/%d/children", parent, parent));
    size_t count = 0;
    for (pid_t pid; count < room && (pid = (pid_t)strtol(list, &list, 10)) > 0;)
        pids[count++] = pid;
    return count;
}

void daemon_workers(TestDaemon *daemon, pid_t *pids, size_t count) {
    Context context;
    context_init(&context);
    wait_until(http_metric(&context, daemon, "frustum_workers") == (double)count &&
               list_children(&context, daemon->pid, pids, count) == count);
    context_release(&context);
}

pid_t daemon_freeze_worker(TestDaemon *daemon) {
    pid_t worker = 0;
    daemon_workers(daemon, &worker, 1);
    assert_int_equal(kill(worker, SIGSTOP), 0);
    return worker;
}

void daemon_limit_files(const TestDaemon *daemon, rlim_t bytes) {
    assert_int_equal(
        prlimit(daemon->pid, RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY}, NULL), 0);
}

/* False if it did not stop cleanly, as when a sanitizer has found a leak. */
static bool finish(TestDaemon *daemon) {
    json_decref(daemon->api);
    daemon->api = NULL;
    if (!daemon->pid || daemon_stop(daemon, SIGTERM) == 0)
        return true;
    Context context;
    context_init(&context);
    print_error("The daemon did not stop cleanly:\n");
    fputs(read_text_file(&context, daemon->log_path), stderr);
    context_release(&context);
    return false;
}

int api_tear_down(void **state) {
    bool is_clean = true;
    while (own_count)
        is_clean &= finish(&own[--own_count]);
    http_release_replies();
    return context_tear_down(state) || !is_clean;
}

TestDaemon *shared_daemon(void) {
    const char *url = getenv("FRUSTUM_TEST_URL"), *key = getenv("FRUSTUM_TEST_KEY");
    if (*shared.url)
        return &shared;
    if (url) {
        snprintf(shared.url, sizeof shared.url, "%s", url);
        shared.key = key && *key ? key : NULL;
        wait_until_ready(&shared);
    } else {
        give_folders(&shared);
        shared.key = "the key of the tests";
        daemon_launch(&shared, "--workers 2");
    }
    return &shared;
}

int stop_shared_daemon(void **state) {
    (void)state;
    /* cmocka reports a group's failed tear-down, but does not count it. */
    if (!finish(&shared))
        exit(EXIT_FAILURE);
    return 0;
}
