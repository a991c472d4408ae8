/* libFuzzer's way in. FRUSTUM_FUZZ_TARGET names the target. */
#include <stdio.h>
#include <stdlib.h>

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FuzzResult result = fuzz_run(target, (Bytes){data, size}, 0);
    if (!result.broken_rule)
        return 0;
    fprintf(stderr, "The job is at fault: %s. %s\n", result.broken_rule, result.error.detail);
    abort();
}
