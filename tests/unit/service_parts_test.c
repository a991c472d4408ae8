/* The daemon's parts that need no daemon: settings, signatures, frames and shared buffers. */
#include <stdlib.h>
#include <sys/socket.h>

#include "config/setting_table.h"
#include "protocol/frame.h"
#include "protocol/signature.h"
#include "server/base/shared_buffer.h"
#include "tests/support/http.h"

#define load(context, settings, ...)                                                               \
    settings_load(context, (char *[]){"frustumd", __VA_ARGS__, NULL}, settings, &(Command){0})

static char *config_file(Context *context, const char *text) {
    return (char *)write_scratch_file(context, "config.json", bytes_of_string(text));
}

static void flags_win_over_variables_and_those_over_the_file(void **state) {
    Context *context = *state;
    Settings settings;
    setenv("FRUSTUM_CONFIG",
           config_file(context, "{\"workers\": 1, \"queue_limit\": 1, \"job_tries\": 1}"), true);
    setenv("FRUSTUM_WORKERS", "2", true);
    setenv("FRUSTUM_QUEUE_LIMIT", "2", true);
    bool is_loaded = load(context, &settings, "--workers=3");
    unsetenv("FRUSTUM_CONFIG");
    unsetenv("FRUSTUM_WORKERS");
    unsetenv("FRUSTUM_QUEUE_LIMIT");
    assert_succeeds(context, is_loaded);
    assert_int_equal(settings.workers, 3);
    assert_int_equal(settings.queue_limit, 2);
    assert_int_equal(settings.job_tries, 1);
    assert_int_equal(settings.upload_limit, 2ULL << 30);
}

static void a_file_is_read_as_people_save_it(void **state) {
    Context *context = *state;
    Settings settings;
    char *path = config_file(
        context, "\xEF\xBB\xBF{\r\n\t\"Job-Timeout\": \"1.5m\",\r\n\r\n\"cache_size\": \"0.5 "
                 "gib\", \"no_auth\": \"YES\","
                 "\"data_dir\": \"caf\xC3\xA9\", \"allowed_hosts\": [\"a\", \"b\"]}\r\n");
    assert_succeeds(context, load(context, &settings, "--config", path));
    assert_near(settings.job_timeout, 90, 0);
    assert_int_equal(settings.cache_size, 512 << 20);
    assert_true(settings.no_auth);
    assert_string_equal(settings.data_dir, "caf\xC3\xA9");
    assert_string_equal(settings.allowed_hosts, "a,b");
}

static void bad_settings_are_named(void **state) {
    Context *context = *state;
    Settings settings;
    assert_fails(context, load(context, &settings, "--wrokers", "2"), ERROR_UNKNOWN_OPTION,
                 "mean workers?");
    assert_fails(context, load(context, &settings, "--workers"), ERROR_BAD_OPTION, "needs a value");
    assert_fails(context, load(context, &settings, "--workers", "1.5"), ERROR_BAD_OPTION,
                 "whole number");
    assert_fails(context, load(context, &settings, "--workers", "-1"), ERROR_BAD_OPTION,
                 "at least 0");
    assert_fails(context, load(context, &settings, "--job-timeout", "1,5"), ERROR_BAD_OPTION,
                 "a time");
    assert_fails(context, load(context, &settings, "--job-timeout", "nan"), ERROR_BAD_OPTION,
                 "a time");
    assert_fails(context, load(context, &settings, "--config", "/nowhere"), ERROR_BAD_OPTION,
                 "Cannot read");
    assert_fails(context,
                 load(context, &settings, "--config", config_file(context, "{\"workers\": {}}")),
                 ERROR_BAD_OPTION, "\"workers\" in");
    assert_false(
        load(context, &settings, "--config", config_file(context, "{\n\"api_key\" \"secret\"}")));
    assert_holds(context->error.detail, "line 2");
    assert_null(strstr(context->error.detail, "secret"));
}

static json_t *printed(Context *context, char *path) {
    Settings settings;
    assert_succeeds(context, load(context, &settings, "--config", path));
    return settings_to_json(&settings);
}

static void the_printed_config_reads_back_and_has_no_secrets(void **state) {
    Context *context = *state;
    json_t *first = printed(
        context, config_file(context, "{\"api_key\": \"secret\", \"nats\": "
                                      "\"nats://me:secret@a:1,secret@b\", \"job_timeout\": 0.25}"));
    char *text = json_dumps(first, 0);
    assert_null(strstr(text, "secret"));
    json_t *second = printed(context, config_file(context, text));
    assert_true(json_equal(first, second));
    free(text);
    json_decref(first);
    json_decref(second);
}

static void the_example_and_the_manual_match_the_table(void **state) {
    Context *context = *state;
    json_t *example = printed(context, "config/frustumd.json"),
           *defaults = printed(context, config_file(context, "{}"));
    assert_true(json_equal(example, defaults));
    json_decref(example);
    json_decref(defaults);
    const char *manual = read_text_file(context, "docs/settings.md");
    for (size_t i = 0; i < SETTINGS_LENGTH; i++)
        assert_holds(manual, memory_format(context, "| `%s` | %s", SETTINGS[i].name,
                                           SETTINGS[i].fallback ? SETTINGS[i].fallback : ""));
}

/* The digits are from `openssl dgst -sha256 -hmac`, and stand in docs/api.md. */
static void signatures_match_the_test_vector(void **state) {
    Context *context = *state;
    const char *url =
        signature_sign(context, "example-key",
                       "https://cdn.example/v1/models/abc/render.png?size=256", 1900000000);
    assert_string_equal(
        url, "https://cdn.example/v1/models/abc/render.png?size=256&expires=1900000000&signature="
             "6dbdd0529c53123bb9c6f60095a14973be7860cc3650d1a1bfec58bbc857568e");
    Keys keys = {0};
    assert_succeeds(context, keys_parse(context, bytes_of_string("newer\nexample-key"), &keys));
    char *target = strstr(url, "/v1/");
    int64_t expires = 0;
    assert_succeeds(context, signature_check(context, &keys, target, 1899999999, &expires));
    assert_int_equal(expires, 1900000000);
    assert_fails(context, signature_check(context, &keys, target, 1900000000, &expires),
                 ERROR_BAD_SIGNATURE, "expired");
    for (char *letter = target; *letter; letter++) {
        *letter ^= 1;
        assert_fails(context, signature_check(context, &keys, target, 0, &expires),
                     ERROR_BAD_SIGNATURE, "");
        *letter ^= 1;
    }
}

static void frames_survive_a_narrow_socket(void **state) {
    Context *context = *state;
    enum { SIZE = 1 << 20 };
    uint8_t *payload = NEW(context, uint8_t, SIZE), *wire = NEW(context, uint8_t, 2 * SIZE);
    for (size_t i = 0; i < SIZE; i++)
        payload[i] = (uint8_t)(i % 251);
    int sockets[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
    Bytes input = {wire, 0};
    Frame frame;
    size_t sent = 0, rounds = 0;
    for (; frame_take(&input, &frame) == FRAME_INCOMPLETE; rounds++) {
        assert_int_not_equal(
            frame_send(sockets[0], (Frame){FRAME_DATA, {payload, SIZE}}, -1, &sent), FRAME_INVALID);
        input.size += (size_t)read(sockets[1], wire + input.size, 4099);
    }
    close(sockets[0]);
    close(sockets[1]);
    assert_true(rounds > 1 && input.size == 0 && frame.kind == FRAME_DATA &&
                frame.payload.size == SIZE);
    assert_memory_equal(frame.payload.data, payload, SIZE);

    const FrameHeader BAD[] = {{0, 0}, {FRAME_KIND_END, 0}, {FRAME_DATA, MAX_FRAME_BYTES + 1}};
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_int_equal(frame_take(&(Bytes){(const uint8_t *)&BAD[i], sizeof *BAD}, &frame),
                         FRAME_INVALID);
}

static void a_reused_buffer_holds_nothing_past_its_length(void **state) {
    (void)state;
    uv_loop_t loop;
    uv_loop_init(&loop);
    SharedBuffers buffers;
    shared_buffers_init(&buffers, &loop, 20000);
    SharedBuffer *first = shared_buffer_take(&buffers, 12000);
    memset(first->data, 'x', 12000);
    assert_null(shared_buffer_take(&buffers, 12000));
    shared_buffer_give_back(&buffers, first);

    SharedBuffer *second = shared_buffer_take(&buffers, 100);
    assert_ptr_equal(second, first);
    assert_int_equal(lseek(second->file, 0, SEEK_END), 100);
    assert_null(memchr(second->data + 100, 'x', 4096 - 100)); /* the rest of the mapped page */
    shared_buffer_give_back(&buffers, second);
    shared_buffers_trim(&buffers, 0);
    assert_int_equal(buffers.bytes, 0);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(flags_win_over_variables_and_those_over_the_file),
        CONTEXT_TEST(a_file_is_read_as_people_save_it),
        CONTEXT_TEST(bad_settings_are_named),
        CONTEXT_TEST(the_printed_config_reads_back_and_has_no_secrets),
        CONTEXT_TEST(the_example_and_the_manual_match_the_table),
        CONTEXT_TEST(signatures_match_the_test_vector),
        CONTEXT_TEST(frames_survive_a_narrow_socket),
        CONTEXT_TEST(a_reused_buffer_holds_nothing_past_its_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
