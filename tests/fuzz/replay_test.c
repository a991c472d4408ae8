/* The fuzzers' seeds, and the inputs that once broke something: whole, cut at every length, and
 * with each allocation failing in turn. A seed must succeed; a name that starts with "found-" need
 * not. */
#include <glob.h>
#include <stdio.h>

#include "tests/support/fuzz_targets.h"
#include "tests/support/testing.h"

enum { MAX_INPUT_SIZE = 8192 };

typedef void InputCheck(const FuzzTarget *target, const char *path, Bytes input);

static void check_file(const FuzzTarget *target, const char *path, InputCheck *check) {
    uint8_t content[MAX_INPUT_SIZE];
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_test("%s cannot be opened", path);
    size_t size = fread(content, 1, sizeof content, file);
    fclose(file);
    assert_in_range(size, 1, sizeof content - 1);
    check(target, path, (Bytes){content, size});
}

static void for_each_input(InputCheck *check) {
    for (const FuzzTarget *target = FUZZ_TARGETS; target < FUZZ_TARGETS + FUZZ_TARGET_COUNT;
         target++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "tests/fuzz/inputs/%s/*", target->name);
        glob_t paths;
        if (glob(pattern, 0, NULL, &paths) != 0)
            fail_test("the target %s has no input", target->name);
        for (size_t i = 0; i < paths.gl_pathc; i++)
            check_file(target, paths.gl_pathv[i], check);
        globfree(&paths);
    }
}

static void check_whole(const FuzzTarget *target, const char *path, Bytes input) {
    FuzzResult result = fuzz_run(target, input, 0);
    if (result.broken_rule)
        fail_test("%s: %s. %s", path, result.broken_rule, result.error.detail);
    if (result.error.code != ERROR_NONE && !strstr(path, "/found-"))
        fail_test("%s: %s", path, result.error.detail);
}

static void check_cuts(const FuzzTarget *target, const char *path, Bytes input) {
    for (size_t size = 0; size < input.size && !strstr(path, "/found-"); size++) {
        FuzzResult result = fuzz_run(target, (Bytes){input.data, size}, 0);
        if (result.broken_rule)
            fail_test("%s, cut to %zu bytes: %s. %s", path, size, result.broken_rule,
                      result.error.detail);
    }
}

static void check_allocations(const FuzzTarget *target, const char *path, Bytes input) {
    uint64_t count = strstr(path, "/found-") ? 0 : fuzz_run(target, input, 0).allocations;
    for (uint64_t failing = 1; failing <= count; failing++) {
        FuzzResult result = fuzz_run(target, input, failing);
        if (result.broken_rule || result.error.code != ERROR_OUT_OF_MEMORY)
            fail_test("%s, with allocation %llu failing: %s. %s", path, (unsigned long long)failing,
                      result.broken_rule ? result.broken_rule : "it was not reported",
                      result.error.detail);
    }
}

static void test_each_input_whole(void **state) {
    (void)state;
    for_each_input(check_whole);
}

static void test_each_seed_cut_at_every_length(void **state) {
    (void)state;
    for_each_input(check_cuts);
}

static void test_each_allocation_failing_in_turn(void **state) {
    (void)state;
    for_each_input(check_allocations);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_input_whole),
        cmocka_unit_test(test_each_seed_cut_at_every_length),
        cmocka_unit_test(test_each_allocation_failing_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
