#include "tests/support/testing.h"

#include <stdlib.h>

int context_set_up(void **state) {
    Context *context = malloc(sizeof *context);
    if (!context)
        return -1;
    context_init(context);
    *state = context;
    return 0;
}

int context_tear_down(void **state) {
    context_release(*state);
    free(*state);
    return 0;
}

void fail_test_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void expect_error(Context *context, ErrorCode code, const char *words, const char *file, int line) {
    const Error *error = &context->error;
    if (error->code != code || !strstr(error->detail, words))
        fail_test_at(file, line, "wanted %s with \"%s\", found %s: %s", ERROR_KINDS[code].code,
                     words, ERROR_KINDS[error->code].code, error->detail);
    context->error = (Error){0};
}

void expect_near(double found, double wanted, double tolerance, const char *file, int line) {
    if (!(fabs(found - wanted) <= tolerance))
        fail_test_at(file, line, "%.12g is not within %g of %.12g", found, tolerance, wanted);
}

bool has_warning(const Context *context, const char *code) {
    for (size_t i = 0; i < context->warnings.count; i++)
        if (strcmp(context->warnings.items[i].code, code) == 0)
            return true;
    return false;
}

/* The high half of a 64-bit linear congruential generator, with Knuth's constants. */
static uint32_t random_bits(uint64_t *seed) {
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*seed >> 32);
}

uint32_t random_below(uint64_t *seed, uint32_t limit) {
    return (uint32_t)((uint64_t)random_bits(seed) * limit >> 32);
}

double random_between(uint64_t *seed, double low, double high) {
    return low + (high - low) * (random_bits(seed) / 0x1p32);
}
