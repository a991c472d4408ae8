/* libFuzzer's way in. FRUSTUM_FUZZ_TARGET names the target. */
#include <stdio.h>
#include <stdlib.h>

#include "renderer/base/number.h"
#include "renderer/formats/assimp/library.h"
#include "tests/support/fuzz_targets.h"

static const FuzzTarget *target;

/* Assimp is not ours to mend, and a worker that has used it is replaced. */
const AssimpLibrary *__wrap_assimp_use(Context *context, const char *format) {
    context_fail(context, ERROR_UNSUPPORTED, (Place){0}, "%s is not fuzzed.", format);
    return NULL;
}

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments) {
    (void)argument_count;
    (void)arguments;
    const char *name = getenv("FRUSTUM_FUZZ_TARGET");
    for (size_t i = 0; name && i < FUZZ_TARGET_COUNT; i++)
        if (strcmp(FUZZ_TARGETS[i].name, name) == 0)
            target = &FUZZ_TARGETS[i];
    if (target)
        return 0;
    fputs("Set FRUSTUM_FUZZ_TARGET to the name of a folder in tests/fuzz/inputs.\n", stderr);
    exit(2);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static bool is_in_number(uint8_t byte) {
    return is_digit(byte) || byte == '.' || byte == '-';
}

/* Random bytes seldom leave a text well formed, so half of all changes put an awkward number in the
 * place of another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static const char *const NUMBERS[] = {"0",
                                          "1",
                                          "2",
                                          "3",
                                          "4",
                                          "-1",
                                          "0.5",
                                          "90",
                                          "255",
                                          "65536",
                                          "2147483648",
                                          "4294967295",
                                          "9223372036854775807",
                                          "1e-320",
                                          "1e-160",
                                          "1e-40",
                                          "1e-20",
                                          "1e20",
                                          "3e38",
                                          "-3e38",
                                          "1e160",
                                          "1e308",
                                          "-1e308"};
    size_t first = size ? (size_t)rand_r(&seed) % size : 0;
    while (first < size && !is_digit(data[first]))
        first++;
    size_t end = first;
    while (end < size && is_in_number(data[end]))
        end++;
    while (first > 0 && is_in_number(data[first - 1]))
        first--;
    Bytes number = bytes_of_string(NUMBERS[(size_t)rand_r(&seed) % COUNT_OF(NUMBERS)]);
    size_t new_size = size - (end - first) + number.size;
    if (rand_r(&seed) % 2 || first == end || new_size > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memmove(data + first + number.size, data + end, size - end);
    memcpy(data + first, number.data, number.size);
    return new_size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FuzzResult result = fuzz_run(target, (Bytes){data, size}, 0);
    if (!result.broken_rule)
        return 0;
    fprintf(stderr, "The job is at fault: %s. %s\n", result.broken_rule, result.error.detail);
    abort();
}
