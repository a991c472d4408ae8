/* Number printing, held against the C library's. */
#include "tests/support/testing.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/dump/decimal.h"

#define assert_prints(wanted, function, ...)                                                       \
    do {                                                                                           \
        char text[DECIMAL_ROOM];                                                                   \
        *function(text, __VA_ARGS__) = '\0';                                                       \
        assert_string_equal(text, wanted);                                                         \
    } while (0)

static void numbers_come_back_as_typed(void **state) {
    (void)state;
    const char *typed[] = {"0",
                           "1",
                           "-1",
                           "0.5",
                           "0.8660254",
                           "4500000.125",
                           "100000000",
                           "0.000001",
                           "-0.30000000000000004",
                           "123456789012345",
                           "1e+20",
                           "-6.1e-17",
                           "1.25e+300"};
    for (size_t i = 0; i < COUNT_OF(typed); i++)
        assert_prints(typed[i], decimal_from_double, strtod(typed[i], NULL));
    assert_prints("0.1", decimal_from_float, 0.1F);
    assert_prints("16777216", decimal_from_float, 16777216.0F);
    assert_prints("0", decimal_from_double, -0.0);
    assert_prints("null", decimal_from_float, NAN);
    assert_prints("null", decimal_rounded, -INFINITY, 3);
    assert_prints("0", decimal_rounded, -1e-9, 6);
    assert_prints("10", decimal_rounded, 9.9999999, 6);
    assert_prints("18446744073709551615", decimal_from_integer, UINT64_MAX);
}

static int significant_digits(const char *text) {
    text += strspn(text, "-0.");
    int count = 0;
    for (int seen = 0; *text && *text != 'e'; text++) {
        seen += *text != '.';
        count = *text >= '1' ? seen : count;
    }
    return count;
}

static double read_back(const char *text, bool is_float) {
    return is_float ? strtof(text, NULL) : strtod(text, NULL);
}

static void shortest_forms_read_back_and_have_no_spare_digit(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 40000; i++) {
        bool is_float = i % 2;
        double mantissa = i % 50 < 2 ? 1 : random_between(&seed, -2, 2);
        double value = ldexp(mantissa, (int)random_below(&seed, 140) - 70);
        value = is_float ? (float)value : value;
        char text[DECIMAL_ROOM], shorter[DECIMAL_ROOM];
        *(is_float ? decimal_from_float(text, value) : decimal_from_double(text, value)) = '\0';
        assert_near(read_back(text, is_float), value, 0);
        int digits = significant_digits(text);
        snprintf(shorter, sizeof shorter, "%.*e", MAX(digits - 2, 0), value);
        if (digits > 1 && strpbrk(text, ".e") && read_back(shorter, is_float) == value)
            fail_test("%s could be %s", text, shorter);
    }
}

static void rounding_keeps_its_places(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 40000; i++) {
        double value = ldexp(random_between(&seed, -1, 1), (int)random_below(&seed, 140) - 80);
        int places = (int)random_below(&seed, 26);
        char text[DECIMAL_ROOM];
        *decimal_rounded(text, value, places) = '\0';
        assert_near(strtod(text, NULL), value, 0.5 * pow(10, -places) + 4e-16 * fabs(value));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_come_back_as_typed),
        cmocka_unit_test(shortest_forms_read_back_and_have_no_spare_digit),
        cmocka_unit_test(rounding_keeps_its_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
