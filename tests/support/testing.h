/* What every test program includes: cmocka, a context for each test, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* the renderer's is meant; tests use fail_test */

#include "renderer/renderer.h"

/* Lists a test whose `*state` is a fresh Context. */
#define CONTEXT_TEST(test) cmocka_unit_test_setup_teardown(test, context_set_up, context_tear_down)

int context_set_up(void **state);
int context_tear_down(void **state);

/* Shows the context's error if the call fails. */
#define assert_succeeds(context, call)                                                             \
    do {                                                                                           \
        if (!(call)) {                                                                             \
            fail_test("%s: %s", #call, (context)->error.detail);                                   \
        }                                                                                          \
    } while (0)

/* The call must fail with this code, and a detail that holds `words`. Clears the error. */
#define assert_fails(context, call, code, words)                                                   \
    do {                                                                                           \
        assert_false(call);                                                                        \
        expect_error(context, code, words, __FILE__, __LINE__);                                    \
    } while (0)

#define assert_near(found, wanted, tolerance)                                                      \
    expect_near(found, wanted, tolerance, __FILE__, __LINE__)

#define fail_test(...) fail_test_at(__FILE__, __LINE__, __VA_ARGS__)

PRINTF_LIKE(3) _Noreturn void fail_test_at(const char *file, int line, const char *format, ...);
void expect_error(Context *context, ErrorCode code, const char *words, const char *file, int line);
void expect_near(double found, double wanted, double tolerance, const char *file, int line);
bool has_warning(const Context *context, const char *code);

/* Both advance `seed`. */
uint32_t random_below(uint64_t *seed, uint32_t limit);
double random_between(uint64_t *seed, double low, double high);
