/* Numbers against the C library, and the text cursor. */
#include <stdio.h>
#include <stdlib.h>

#include "renderer/base/text.h"
#include "tests/support/model_files.h"

/* From a block of just the text's size, so that the sanitizer sees any read past it. */
static ptrdiff_t parse_alone(const char *text, double *value) {
    size_t size = strlen(text);
    uint8_t *copy = malloc(MAX(size, 1));
    assert_non_null(copy);
    const uint8_t *stop = number_parse_double(copy, mempcpy(copy, text, size), value);
    ptrdiff_t length = stop ? stop - copy : -1;
    free(copy);
    return length;
}

static void assert_like_strtod(const char *text) {
    char *stop = NULL;
    double wanted = strtod(text, &stop), found = 0;
    ptrdiff_t length = parse_alone(text, &found);
    if (length != stop - text || found != wanted || signbit(found) != signbit(wanted))
        fail_test("%s gave %.17g after %td bytes, and not %.17g", text, found, length, wanted);
}

static void numbers_at_the_edges_round_as_strtod_does(void **state) {
    (void)state;
    static const char *const TEXTS[] = {"0",
                                        "-0",
                                        "+.5",
                                        "5.",
                                        "1e",
                                        "1e+",
                                        "1.e2x",
                                        "0e999999999999999999999",
                                        "1e22",
                                        "1e23",
                                        "9007199254740992",
                                        "9007199254740993",
                                        "9007199254740993.0000001",
                                        "9007199254740995",
                                        "4503599627370496.5",
                                        "4503599627370497.5",
                                        "9999999999999999999",
                                        "18446744073709551616",
                                        "0.00000000000000000000000001",
                                        "0000000000000000000000001.5",
                                        "1.7976931348623157e308",
                                        "1e309",
                                        "4.9e-324",
                                        "2e-324",
                                        "-inf",
                                        "Infinity",
                                        "12345678",
                                        "0.12345678 ",
                                        "1#"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        assert_like_strtod(TEXTS[i]);
}

static void random_numbers_round_as_strtod_does(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 200000; round++) {
        char text[64], *at = text;
        uint32_t digit_count = 1 + random_below(&seed, 22), point = random_below(&seed, 24);
        at = stpcpy(at, round % 3 ? "" : "-");
        for (uint32_t i = 0; i < digit_count; i++) {
            at = stpcpy(at, i == point ? "." : "");
            *at++ = (char)('0' + random_below(&seed, 10));
        }
        snprintf(at, 16, round % 2 ? "e%d" : " %d", (int)random_below(&seed, 70) - 35);
        assert_like_strtod(text);
    }
}

static void only_numbers_are_numbers(void **state) {
    (void)state;
    double value = 0;
    static const char *const OTHERS[] = {"", "-", ".", "e5", "+-1", "x", "in", " 1"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        assert_int_equal(parse_alone(OTHERS[i], &value), -1);
    static const char *const NANS[] = {"NaN", "-nan(ind)", "1.#QNAN0", "-1.#IND00"};
    for (size_t i = 0; i < COUNT_OF(NANS); i++) {
        assert_int_equal(parse_alone(NANS[i], &value), strlen(NANS[i]));
        assert_true(isnan(value));
    }
    assert_int_equal(parse_alone("0x10", &value), 1);
}

static void integers_saturate(void **state) {
    Text text =
        text_of(*state, "", LITERAL("7 -1234567 +12345678 123456789012 -99999999999999999999 1.5"));
    static const int64_t WANTED[] = {7, -1234567, 12345678, 123456789012, -INT64_MAX};
    int64_t value = 0;
    for (size_t i = 0; i < COUNT_OF(WANTED); i++) {
        assert_true(text_integer(&text, &value));
        assert_int_equal(value, WANTED[i]);
    }
    assert_false(text_take_integer(&text, &value));
}

static void lines_are_counted_with_any_ends(void **state) {
    Context *context = *state;
    Text text = text_of(context, "a.txt", LITERAL("one\r\ntwo\rthree\n\n\t1,5 2\n"));
    for (int line = 1; line < 5; line++)
        text_next_line(&text);
    double value = 0;
    assert_false(text_double(&text, &value));
    assert_int_equal(context->error.line, 5);
    assert_string_equal(context->error.file, "a.txt");
    assert_fails(context, false, ERROR_MALFORMED, "\"1,5\" has a decimal comma");
}

static void utf16_becomes_utf8(void **state) {
    Context *context = *state;
    const Bytes SAVED[] = {LITERAL("\xFF\xFEv\0\xE9\0"), LITERAL("\xFE\xFF\0v\0\xE9"),
                           LITERAL("\xEF\xBB\xBFv\xC3\xA9")};
    Bytes text;
    for (size_t i = 0; i < COUNT_OF(SAVED); i++) {
        assert_succeeds(context, text_decode(context, "", SAVED[i], &text));
        assert_true(word_is(text, "v\xC3\xA9"));
    }
    assert_fails(context, text_decode(context, "", LITERAL("\xFF\xFEv\0w"), &text), ERROR_TRUNCATED,
                 "byte 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_at_the_edges_round_as_strtod_does),
        cmocka_unit_test(random_numbers_round_as_strtod_does),
        cmocka_unit_test(only_numbers_are_numbers),
        CONTEXT_TEST(integers_saturate),
        CONTEXT_TEST(lines_are_counted_with_any_ends),
        CONTEXT_TEST(utf16_becomes_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
