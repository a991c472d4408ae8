#include "renderer/base/number.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MAX_DIGITS = 19,      /* that always fit in 64 bits */
    MAX_EXACT_POWER = 22, /* of ten, in a double */
    MAX_WIDE_POWER = 27,  /* of five, in 63 bits */
    MAX_LENGTH = 1100,    /* more than the longest double, written out in full */
};

static const double POWERS_OF_TEN[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
static const uint32_t DIGIT_SHIFTS[] = {1,      10,      100,      1000,     10000,
                                        100000, 1000000, 10000000, 100000000};

const uint8_t *number_parse_any_integer(const uint8_t *at, const uint8_t *end, int64_t *value) {
    bool is_negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    const uint8_t *first = at;
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++)
        if (__builtin_mul_overflow(size, 10, &size) ||
            __builtin_add_overflow(size, *at - '0', &size))
            size = INT64_MAX;
    *value = is_negative ? -size : size;
    return at > first ? at : NULL;
}

/* Both append to `digits`, which wraps around if there are too many. */
static inline const uint8_t *take_few_digits(const uint8_t *at, const uint8_t *end,
                                             uint64_t *digits) {
    for (; at < end && is_digit(*at); at++)
        *digits = *digits * 10 + (*at - '0');
    return at;
}

static inline const uint8_t *take_many_digits(const uint8_t *at, const uint8_t *end,
                                              uint64_t *digits) {
    while (end - at >= 8) {
        uint64_t group = 0;
        unsigned count = number_scan_eight(at, &group);
        *digits = *digits * DIGIT_SHIFTS[count] + group;
        at += count;
        if (count < 8)
            return at;
    }
    return take_few_digits(at, end, digits);
}

static const uint8_t *skip_word(const uint8_t *at, const uint8_t *end, const char *word) {
    size_t length = strlen(word);
    bool matches = (size_t)(end - at) >= length && strncasecmp((const char *)at, word, length) == 0;
    return matches ? at + length : NULL;
}

/* Microsoft's libraries write 1.#INF00, 1.#QNAN0, 1.#IND00 and nan(ind). */
static const uint8_t *parse_not_finite(const uint8_t *at, const uint8_t *end, double *size) {
    static const struct {
        const char *word;
        double size;
    } SPELLINGS[] = {{"infinity", INFINITY}, {"inf", INFINITY},  {"1.#inf", INFINITY},
                     {"nan(ind)", NAN},      {"nan(snan)", NAN}, {"nan", NAN},
                     {"1.#qnan", NAN},       {"1.#snan", NAN},   {"1.#ind", NAN}};
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        const uint8_t *stop = skip_word(at, end, SPELLINGS[i].word);
        if (!stop)
            continue;
        while (*at == '1' && stop < end && *stop == '0')
            stop++;
        *size = SPELLINGS[i].size;
        return stop;
    }
    return NULL;
}

static const uint8_t *parse_with_strtod(const uint8_t *at, const uint8_t *stop, double *size) {
    char copy[MAX_LENGTH + 1];
    if (stop - at > MAX_LENGTH)
        return NULL;
    memcpy(copy, at, stop - at);
    copy[stop - at] = '\0';
    *size = strtod(copy, NULL);
    return stop;
}

/* digits / 10^power is digits / 5^power / 2^power. The quotient is worked out to at least 62 bits,
 * and its last bit records a remainder, so that converting it rounds as the true value would. */
static double divide_wide(uint64_t digits, unsigned power) {
    unsigned half = power / 2;
    uint64_t divisor = ((uint64_t)POWERS_OF_TEN[half] >> half) *
                       ((uint64_t)POWERS_OF_TEN[power - half] >> (power - half));
    unsigned shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    unsigned __int128 dividend = (unsigned __int128)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= quotient * divisor != (uint64_t)dividend;
    uint64_t scale_bits = (uint64_t)(1023 - shift - power) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (double)(int64_t)quotient * scale;
}

static bool digits_fit(const uint8_t *at, size_t count) {
    for (; count > MAX_DIGITS && (*at == '0' || *at == '.'); at++)
        count -= *at == '0';
    return count <= MAX_DIGITS;
}

/* An "e" without digits is no part of the number. */
static inline const uint8_t *take_exponent(const uint8_t *mark, const uint8_t *end,
                                           int64_t *power) {
    const uint8_t *at = mark + 1;
    bool is_negative = at < end && *at == '-';
    at += at < end && (is_negative | (*at == '+'));
    const uint8_t *first = at;
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++)
        size = MIN(size * 10 + (*at - '0'), INT32_MAX);
    *power += is_negative ? -size : size;
    return at > first ? at : mark;
}

/* Takes what the common case leaves: many digits, large exponents, and no digits at all. */
__attribute__((noinline)) static const uint8_t *
convert_rare(const uint8_t *first, const uint8_t *stop, const uint8_t *end, uint64_t digits,
             size_t count, int64_t power, double *size) {
    if (count == 0 || (stop < end && *stop == '#')) {
        const uint8_t *word_end = parse_not_finite(first, end, size);
        if (word_end || count == 0)
            return word_end;
    }
    if (!digits_fit(first, count) || digits == 0 || power > 0 || power < -MAX_WIDE_POWER)
        return parse_with_strtod(first, stop, size);
    *size = power ? divide_wide(digits, (unsigned)-power) : (double)digits;
    return stop;
}

const uint8_t *number_parse_double(const uint8_t *at, const uint8_t *end, double *value) {
    if (at == end)
        return NULL;
    /* Signs come at random, so a branch on them would be mispredicted. */
    static const double SIGNS[] = {1, -1};
    bool is_negative = *at == '-';
    const uint8_t *first = at + (is_negative | (*at == '+'));
    /* The value is digits * 10^power. */
    uint64_t digits = 0;
    int64_t power = 0;
    at = take_few_digits(first, end, &digits);
    size_t count = at - first;
    if (at < end && *at == '.') {
        const uint8_t *fraction = at + 1;
        at = take_many_digits(fraction, end, &digits);
        count += at - fraction;
        power = fraction - at;
    }
    uint8_t next = at < end ? *at : 0;
    if ((next | 0x20) == 'e')
        at = take_exponent(at, end, &power);

    if (count - 1 >= MAX_DIGITS || digits > 1ULL << 53 || power > MAX_EXACT_POWER ||
        power < -MAX_EXACT_POWER || next == '#') {
        double size = 0;
        at = convert_rare(first, at, end, digits, count, power, &size);
        *value = size * SIGNS[is_negative];
        return at;
    }
    /* Both operands are exact, so the one operation rounds correctly. */
    double whole = (double)(int64_t)digits * SIGNS[is_negative];
    *value = power > 0 ? whole * POWERS_OF_TEN[power] : whole / POWERS_OF_TEN[-power];
    return at;
}
