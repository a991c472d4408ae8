/* Daemons to test. With FRUSTUM_TEST_URL, and FRUSTUM_TEST_KEY if it has one, a running service is
 * tested instead, and the tests that need a daemon of their own are skipped. */
#pragma once

#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/testing.h"

typedef struct {
    char url[256];
    const char *key; /* or NULL */
    json_t *api;     /* its OpenAPI document, once a call has fetched it */

    pid_t pid; /* 0 unless we started it, and it still runs */
    char data_dir[256], log_path[256];
} TestDaemon;

/* Lists a test after which the daemons that it started must stop cleanly. */
#define API_TEST(test) cmocka_unit_test_setup_teardown(test, context_set_up, api_tear_down)
int api_tear_down(void **state);

/* The one that a program's tests share. Pass stop_shared_daemon as the group's tear-down. */
TestDaemon *shared_daemon(void);
int stop_shared_daemon(void **state);

/* False with FRUSTUM_TEST_NATS, which gives each daemon a NATS server of its own as its store. */
bool store_is_embedded(void);

/* One that has not started, with an empty data folder. */
TestDaemon *daemon_new(void);
/* Starts it on a free port, and waits until it listens, or is ready. Spaces divide the flags. */
void daemon_launch_unready(TestDaemon *daemon, const char *flags);
void daemon_launch(TestDaemon *daemon, const char *flags);
/* Both of those, for a daemon without a key. */
TestDaemon *daemon_start(const char *flags);
/* Runs it until it exits by itself, and gives its status. */
int daemon_run(TestDaemon *daemon, const char *flags);
/* It must refuse to start, with a message that holds `words`. */
void assert_daemon_refuses(Context *context, TestDaemon *daemon, const char *flags,
                           const char *words);

/* Waits until it has exited, and gives its status as a shell would. Signal 0 only waits. */
int daemon_stop(TestDaemon *daemon, int signal);

/* Its workers, once all `count` have started. */
void daemon_workers(TestDaemon *daemon, pid_t *pids, size_t count);
/* Stops its only worker, which then holds the next job until it gets SIGCONT. */
pid_t daemon_freeze_worker(TestDaemon *daemon);

/* A limit on the size of its files stands in for a full disk, which would need root. */
void daemon_limit_files(const TestDaemon *daemon, rlim_t bytes);

/* A whole file, terminated. */
const char *read_text_file(Context *context, const char *path);
/* Writes a file that is removed when the program ends, and gives its path. */
const char *write_scratch_file(Context *context, const char *name, Bytes bytes);
/* A script that stands in for a worker: it says READY, waits for a job, and sends `reply`. */
const char *write_false_worker(Context *context, const char *reply);

/* Fails the test unless the condition comes true within half a minute. */
#define wait_until(condition)                                                                      \
    for (int waited_ms = 0; !(condition); waited_ms += 5)                                          \
    pause_or_fail(waited_ms, #condition, __FILE__, __LINE__)
void pause_or_fail(int waited_ms, const char *condition, const char *file, int line);
