/* Limits, clients that misbehave, and the data folder. Each test has a daemon of its own. */
#include <spawn.h>
#include <sqlite3.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tests/support/http.h"

/* The tetrahedron, with blank lines after it. */
static Bytes padded_model(Context *context, double size, size_t length) {
    Bytes model = tetrahedron(context, size);
    uint8_t *data = memset(NEW(context, uint8_t, length), '\n', length);
    return (Bytes){memcpy(data, model.data, model.size), length};
}

static Reply post_chunked(Context *context, TestDaemon *daemon, const char *path, Bytes body) {
    return http(context, daemon, .path = path, .body = body,
                .headers = {"Transfer-Encoding: chunked"});
}

static int begin_upload(Context *context, TestDaemon *daemon, uint64_t declared_size, Bytes start) {
    return raw_send(
        daemon,
        bytes_of_string(memory_format(
            context,
            "POST /v1/inspect HTTP/1.1\r\nHost: localhost\r\nContent-Length: %llu\r\n\r\n%.*s",
            (unsigned long long)declared_size, (int)start.size, start.data)));
}

static void a_full_queue_refuses_and_a_slow_one_gives_up(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("--queue-limit 1 --queue-timeout 1 --async-queue-limit 1");
    Bytes model = tetrahedron(context, 1);
    pid_t worker = daemon_freeze_worker(daemon);
    queue_job(context, daemon, "/v1/inspect", model);
    wait_until(http_metric(context, daemon, "frustum_workers_busy") == 1);
    assert_problem(http(context, daemon, .path = "/v1/inspect", .body = model,
                        .headers = {"Prefer: respond-async"}),
                   429, "queue_full", "async_queue_limit");
    int clients[] = {raw_request(context, daemon, "POST /v1/inspect", model),
                     raw_request(context, daemon, "POST /v1/inspect", model)};
    Reply replies[] = {raw_finish(context, clients[0]), raw_finish(context, clients[1])};
    bool is_first_refused = replies[0].status == 429;
    assert_problem(replies[!is_first_refused], 429, "queue_full", "queue_limit");
    assert_string_equal(reply_header(context, replies[!is_first_refused], "Retry-After"), "1");
    assert_problem(replies[is_first_refused], 503, "queue_timeout", "queue_timeout");
    kill(worker, SIGCONT);
}

static void a_backfill_gives_up_its_places_in_the_queue(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("--queue-limit 2");
    Bytes model = tetrahedron(context, 1);
    pid_t worker = daemon_freeze_worker(daemon);
    int low[3]; /* one runs, and two wait */
    for (int i = 0; i < 3; i++) {
        low[i] = raw_request(context, daemon, "POST /v1/inspect?priority=low", model);
        wait_until(http_metric(context, daemon, "frustum_workers_busy") == 1 &&
                   http_metric(context, daemon, "frustum_queue_depth{queue=\"synchronous\"}") == i);
    }
    assert_status(http_post(context, daemon, "/v1/inspect?priority=low", model), 429);
    int normal = raw_request(context, daemon, "POST /v1/inspect", model);
    assert_problem(raw_finish(context, low[2]), 429, "queue_full", "low priority");
    kill(worker, SIGCONT);
    assert_status(raw_finish(context, normal), 200);
    assert_status(raw_finish(context, low[0]), 200);
    assert_status(raw_finish(context, low[1]), 200);
}

/* Queues jobs of low priority until one is refused, and gives the refusal. */
static Reply backfill(Context *context, TestDaemon *daemon, Bytes model) {
    daemon_freeze_worker(daemon);
    Reply reply = {.status = 202};
    for (int count = 0; count < 20 && reply.status == 202; count++)
        reply = http(context, daemon, .path = "/v1/inspect?priority=low", .body = model,
                     .headers = {"Prefer: respond-async"});
    return reply;
}

static void a_backfill_leaves_room_in_the_store(void **state) {
    Context *context = *state;
    const char *flags[] = {"--async-queue-limit 8", "--job-storage 100kB"};
    const long refusals[] = {429, 507};
    Bytes model = padded_model(context, 1, 10000);
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        TestDaemon *daemon = daemon_start(flags[i]);
        assert_status(backfill(context, daemon, model), refusals[i]);
        queue_job(context, daemon, "/v1/inspect", model);
        daemon_stop(daemon, SIGKILL);
    }
}

static void uploads_are_bounded_alone_and_together(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("--upload-limit 100kB --upload-total 150kB");
    assert_status(http_post(context, daemon, "/v1/inspect", padded_model(context, 1, 100000)), 200);
    assert_problem(http_post(context, daemon, "/v1/inspect", padded_model(context, 1, 100001)), 413,
                   "too_large", "upload_limit");
    assert_status(post_chunked(context, daemon, "/v1/inspect", padded_model(context, 1, 3000000)),
                  413);
    assert_status(raw_finish(context, raw_request(context, daemon, "POST /v1/inspect",
                                                  padded_model(context, 1, 9000000))),
                  413);
    assert_status(
        raw_finish(context, begin_upload(context, daemon, 1ULL << 40, bytes_of_string(""))), 413);

    int hoarder = begin_upload(context, daemon, 100000, padded_model(context, 1, 90000));
    wait_until(http_metric(context, daemon, "frustum_upload_bytes") == 90000);
    assert_problem(http_post(context, daemon, "/v1/inspect", padded_model(context, 1, 70000)), 507,
                   "storage_full", "upload_total");
    assert_status(post_chunked(context, daemon, "/v1/inspect", padded_model(context, 1, 70000)),
                  507);
    close(hoarder);
    wait_until(http_metric(context, daemon, "frustum_upload_bytes") == 0);
}

static void large_bodies_go_through_the_disk(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("--upload-memory 0");
    Bytes model = padded_model(context, 1, 3 << 20);
    Reply small = http_post(context, daemon, "/v1/inspect", tetrahedron(context, 1));
    assert_same_body(small, http_post(context, daemon, "/v1/inspect", model));
    assert_same_body(small, post_chunked(context, daemon, "/v1/inspect", model));
    assert_same_body(small, http_get(context, daemon, "/v1/jobs/%s/result?wait=60",
                                     queue_job(context, daemon, "/v1/inspect", model)));

    Bytes scene = bytes_of_string("{\"objects\": [{\"shape\": \"sphere\", \"segments\": 512}]}");
    Reply dump = raw_finish(context, raw_request(context, daemon, "POST /v1/vertices", scene));
    assert_true(assert_status(dump, 200).body.size > 16 << 20);
    assert_non_null(json_object_get(dump.json, "warnings"));

    const char *view = memory_format(context, "GET /v1/models/%s/vertices.json?count=20000",
                                     store_model(context, daemon, scene));
    Reply fresh = raw_finish(context, raw_request(context, daemon, view, (Bytes){0})), cached;
    assert_true(fresh.body.size > 1 << 20);
    wait_until(strstr(
        (cached = raw_finish(context, raw_request(context, daemon, view, (Bytes){0}))).headers,
        "Frustum-Cache: hit"));
    assert_same_body(fresh, cached);
}

static void an_upload_never_sees_an_earlier_one(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("--client-timeout 1h");
    Bytes whole = tetrahedron(context, 7);
    for (size_t cut = 60; cut < whole.size - 40; cut += 97) {
        assert_status(http_post(context, daemon, "/v1/inspect", whole), 200);
        assert_status(http_post(context, daemon, "/v1/inspect", (Bytes){whole.data, cut}), 422);
        assert_status(post_chunked(context, daemon, "/v1/inspect", (Bytes){whole.data, cut}), 422);
        int client = begin_upload(context, daemon, whole.size, (Bytes){whole.data, cut});
        shutdown(client, SHUT_WR);
        assert_int_not_equal(raw_finish(context, client).status, 200);
    }
}

static void a_request_that_a_proxy_could_misread_is_refused(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("");
    const struct {
        const char *headers, *words;
    } CASES[] = {{"Transfer-Encoding: chunked\r\nContent-Length: 5", "Transfer-Encoding"},
                 {"Transfer-Encoding: gzip", "Transfer-Encoding"},
                 {"Content-Length: 0\r\nContent-Length: 5", "Transfer-Encoding"},
                 {"Content-Length : 5", "space"},
                 {"Transfer-Encoding\t: chunked", "space"},
                 {"Host: other.example", "several Host"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *request =
            memory_format(context, "POST /v1/inspect HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n",
                          CASES[i].headers);
        assert_problem(raw_finish(context, raw_send(daemon, bytes_of_string(request))), 400,
                       "bad_request", CASES[i].words);
    }
}

static void limits_on_jobs_reach_the_worker(void **state) {
    Context *context = *state;
    TestDaemon *daemon =
        daemon_start("--max-triangles 4 --max-picture-side 4096 --job-memory 8MiB");
    Bytes model = tetrahedron(context, 1);
    assert_problem(http_post(context, daemon, "/v1/inspect",
                             bytes_of_string("{\"objects\": [{\"shape\": \"sphere\"}]}")),
                   422, "too_complex", "triangles");
    assert_holds(
        member_string(http_post(context, daemon, "/v1/render?size=4097", model).json, "detail"),
        "4096");
    assert_problem(http_post(context, daemon, "/v1/render?size=4096", model), 422, "out_of_memory",
                   "8 MiB");
    assert_status(http_post(context, daemon, "/v1/render?size=16", model), 200);
}

static void idle_and_slow_clients_are_dropped(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("--client-timeout 1");
    int idle = raw_send(daemon, bytes_of_string("")),
        dribbler = raw_send(daemon, bytes_of_string("GET /"));
    int uploader = begin_upload(context, daemon, 1000000, bytes_of_string("solid"));
    wait_until(send(dribbler, "a", 1, MSG_NOSIGNAL) + send(uploader, " ", 1, MSG_NOSIGNAL) == -2);
    assert_int_equal(raw_finish(context, idle).status, 0);
    close(dribbler);
    close(uploader);
}

static void idle_clients_make_way_when_connections_run_out(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("--connection-limit 2 --client-timeout 1h");
    int idle[] = {raw_send(daemon, bytes_of_string("")), raw_send(daemon, bytes_of_string(""))};
    assert_status(http_get(context, daemon, "/healthz"), 200);
    close(idle[0]);
    close(idle[1]);
}

static void a_client_that_leaves_takes_its_job_along(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("");
    Bytes model = tetrahedron(context, 1);
    daemon_freeze_worker(daemon);
    int running = raw_request(context, daemon, "POST /v1/inspect", model);
    wait_until(http_metric(context, daemon, "frustum_workers_busy") == 1);
    int waiting = raw_request(context, daemon, "POST /v1/inspect", model);
    int half_closed = raw_request(context, daemon, "POST /v1/inspect", model);
    wait_until(http_metric(context, daemon, "frustum_queue_depth{queue=\"synchronous\"}") == 2);
    shutdown(half_closed, SHUT_WR);
    close(waiting);
    wait_until(http_metric(context, daemon, "frustum_queue_depth{queue=\"synchronous\"}") == 1);
    close(running);
    assert_status(raw_finish(context, half_closed), 200);
    assert_near(http_metric(context, daemon, "frustum_jobs_total{code=\"ok\"}"), 1, 0);
}

static void quotas_are_kept(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start("--model-storage 10kB --job-storage 10kB");
    const char *id = store_model(context, daemon, padded_model(context, 1, 6000));
    assert_problem(http_post(context, daemon, "/v1/models", padded_model(context, 2, 6000)), 507,
                   "storage_full", "model_storage");
    assert_status(http_post(context, daemon, "/v1/models", padded_model(context, 1, 6000)), 200);
    assert_status(http_delete(context, daemon, "/v1/models/%s", id), 204);
    store_model(context, daemon, padded_model(context, 2, 6000));

    assert_problem(http(context, daemon, .path = "/v1/inspect",
                        .body = padded_model(context, 1, 9999),
                        .headers = {"Prefer: respond-async"}),
                   507, "storage_full", "job_storage");
    const char *job = queue_job(context, daemon, "/v1/render?size=2048", tetrahedron(context, 1));
    assert_problem(http_get(context, daemon, "/v1/jobs/%s/result?wait=60", job), 507,
                   "storage_full", "job_storage");
}

static void a_full_disk_damages_nothing(void **state) {
    if (!store_is_embedded())
        skip();
    Context *context = *state;
    TestDaemon *daemon = daemon_start("");
    const char *id = store_model(context, daemon, tetrahedron(context, 1));
    daemon_limit_files(daemon, 4096);
    assert_problem(http_post(context, daemon, "/v1/models", padded_model(context, 2, 50000)), 507,
                   "storage_full", "disk");
    assert_problem(http_post(context, daemon, "/v1/models", tetrahedron(context, 2)), 507,
                   "storage_full", "index");
    assert_status(http(context, daemon, .path = "/v1/inspect", .body = tetrahedron(context, 2),
                       .headers = {"Prefer: respond-async"}),
                  507);
    assert_status(http_get(context, daemon, "/v1/models/%s/render.png?size=8", id), 200);

    daemon_limit_files(daemon, RLIM_INFINITY);
    store_model(context, daemon, tetrahedron(context, 2));
    assert_near(http_metric(context, daemon, "frustum_models"), 2, 0);
    assert_near(http_metric(context, daemon, "frustum_job_bytes"), 0, 0);
}

static void a_folder_serves_one_daemon_of_its_own_age(void **state) {
    if (!store_is_embedded())
        skip();
    Context *context = *state;
    TestDaemon *daemon = daemon_start(""), *rival = daemon_new();
    store_model(context, daemon, tetrahedron(context, 1));
    memcpy(rival->data_dir, daemon->data_dir, sizeof rival->data_dir);
    assert_daemon_refuses(context, rival, "", "Another frustumd is using");
    assert_int_equal(daemon_stop(daemon, SIGTERM), 0);

    const char *path = memory_format(context, "%s/index.db", daemon->data_dir);
    sqlite3 *index;
    assert_int_equal(sqlite3_open(path, &index), SQLITE_OK);
    assert_int_equal(sqlite3_exec(index, "PRAGMA user_version = 999", NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(index);
    assert_daemon_refuses(context, daemon, "", "format 999, from a newer Frustum");
    unlink(path);
    assert_daemon_refuses(context, daemon, "", "no index.db");
}

/* The fixture is never to be made again: a later format adds one of its own. */
static void the_first_format_still_opens(void **state) {
    if (!store_is_embedded())
        skip();
    Context *context = *state;
    TestDaemon *daemon = daemon_new();
    pid_t copier;
    char *arguments[] = {"cp", "-r", "tests/api/store-1", daemon->data_dir, NULL};
    assert_int_equal(posix_spawnp(&copier, "cp", NULL, NULL, arguments, environ), 0);
    waitpid(copier, NULL, 0);
    daemon_launch(daemon, "--job-retention 36500d");

    const json_t *models = json_object_get(http_get(context, daemon, "/v1/models").json, "models");
    const char *names[] = {"pair.json", "flag.obj", "wedge.stl"};
    const int triangles[] = {5, 1, 4};
    assert_int_equal(json_array_size(models), COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *model = json_array_get(models, i);
        assert_string_equal(member_string(model, "name"), names[i]);
        Reply dump = http_get(context, daemon, "/v1/models/%s/vertices.json?strict",
                              member_string(model, "id"));
        assert_int_equal(member_integer(assert_status(dump, 200).json, "vertex_count"),
                         3 * triangles[i]);
    }
    assert_status(http_delete(context, daemon, "/v1/models/%s",
                              member_string(json_array_get(models, 2), "id")),
                  409);

    const json_t *jobs = json_object_get(http_get(context, daemon, "/v1/jobs").json, "jobs");
    assert_int_equal(json_array_size(jobs), 2); /* one queued, and one done */
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        Reply facts = http_get(context, daemon, "/v1/jobs/%s/result?wait=60",
                               member_string(json_array_get(jobs, i), "id"));
        assert_int_equal(member_integer(assert_status(facts, 200).json, "triangles"), 4);
    }
}

static void the_health_check_asks_a_running_daemon(void **state) {
    Context *context = *state;
    TestDaemon *daemon = daemon_start(""), *checker = daemon_new();
    const char *flags =
        memory_format(context, "--health-check --listen %s", daemon->url + strlen("http://"));
    assert_int_equal(daemon_run(checker, flags), 0);
    assert_daemon_refuses(context, checker, strchr(flags, ' '), "Cannot listen");
    assert_daemon_refuses(context, checker, "--worker-program /nowhere/frustum",
                          "Cannot start the worker");
    assert_int_equal(daemon_stop(daemon, SIGTERM), 0);
    assert_daemon_refuses(context, checker, flags, "No daemon answers");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(a_full_queue_refuses_and_a_slow_one_gives_up),
        API_TEST(a_backfill_gives_up_its_places_in_the_queue),
        API_TEST(a_backfill_leaves_room_in_the_store),
        API_TEST(uploads_are_bounded_alone_and_together),
        API_TEST(large_bodies_go_through_the_disk),
        API_TEST(an_upload_never_sees_an_earlier_one),
        API_TEST(a_request_that_a_proxy_could_misread_is_refused),
        API_TEST(limits_on_jobs_reach_the_worker),
        API_TEST(idle_and_slow_clients_are_dropped),
        API_TEST(idle_clients_make_way_when_connections_run_out),
        API_TEST(a_client_that_leaves_takes_its_job_along),
        API_TEST(quotas_are_kept),
        API_TEST(a_full_disk_damages_nothing),
        API_TEST(a_folder_serves_one_daemon_of_its_own_age),
        API_TEST(the_first_format_still_opens),
        API_TEST(the_health_check_asks_a_running_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
