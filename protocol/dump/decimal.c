#include "protocol/dump/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "renderer/base/bytes.h"

typedef unsigned __int128 Wide;

enum { MAX_PLACES = 30, MAX_ROUNDED_PLACES = 22 };

static const double POWERS_OF_TEN[MAX_ROUNDED_PLACES + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* The eight digits of a number below 10^8, one in each byte, with the first in the lowest. Each
 * step halves all groups of digits at once; the multiplications divide by 100 and by 10. */
static inline uint64_t spread_digits(uint64_t value) {
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
    return tens | (twos - 10 * tens) << 8;
}

/* Writes digits / 10^places. The copies have a fixed size, and so need no call and no loop. */
static char *write_scaled(char *out, bool is_negative, uint64_t digits, int places) {
    if (digits == 0) {
        *out = '0';
        return out + 1;
    }
    enum { WIDTH = 32 };
    char text[2 * WIDTH];
    memset(text, '0', sizeof text);
    int first = 0, end = 0; /* of the digits from the first to the last that is not 0 */
    for (int at = WIDTH - 8; digits; at -= 8, digits /= 100000000) {
        uint64_t group = spread_digits(digits % 100000000);
        if (group == 0)
            continue;
        first = at + __builtin_ctzll(group) / 8;
        end = MAX(end, at + 8 - __builtin_clzll(group) / 8);
        group |= 0x3030303030303030;
        memcpy(text + at, &group, sizeof group);
    }
    int point = WIDTH - places;
    first = MIN(first, point - 1);
    *out = '-';
    out += is_negative;
    memcpy(out, text + first, 24);
    out += point - first;
    *out = '.';
    memcpy(out + 1, text + point, WIDTH);
    return end > point ? out + 1 + (end - point) : out;
}

char *decimal_from_integer(char *out, uint64_t value) {
    return write_scaled(out, false, value, 0);
}

/* For the very large and the very small, which take an exponent. */
static char *write_by_trial(char *out, double value, bool is_float) {
    for (int digits = is_float ? FLT_DIG : DBL_DIG;; digits++) {
        int length = snprintf(out, DECIMAL_ROOM, "%.*e", digits - 1, value);
        if (is_float ? strtof(out, NULL) != value : strtod(out, NULL) != value)
            continue;
        char *exponent = strchr(out, 'e'), *end = exponent;
        while (end[-1] == '0')
            end--;
        end -= end[-1] == '.';
        size_t exponent_length = (size_t)(out + length - exponent);
        return (char *)memmove(end, exponent, exponent_length) + exponent_length;
    }
}

static Wide power_of_five(int exponent) {
    /* 10^n is 5^n 2^n, and exact in the table. */
    int half = exponent / 2, rest = exponent - half;
    return (Wide)((uint64_t)(int64_t)POWERS_OF_TEN[half] >> half) *
           ((uint64_t)(int64_t)POWERS_OF_TEN[rest] >> rest);
}

/* All numbers within half a unit in the last place read back as `value`. This scales that interval
 * to whole numbers, exactly, and drops digits for as long as a number is left in it. */
static char *write_shortest(char *out, double value, bool is_float) {
    if (!isfinite(value))
        return mempcpy(out, "null", 4);
    if (value == 0)
        return decimal_from_integer(out, 0);
    int bits = is_float ? FLT_MANT_DIG : DBL_MANT_DIG, exponent;
    uint64_t mantissa = (uint64_t)(int64_t)(frexp(fabs(value), &exponent) * (double)(1LL << bits));
    int magnitude = (exponent - 1) * 78913 >> 18; /* the floor of log10, or one less */
    int places = (is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG) - 1 - magnitude;
    int shift = bits + 2 - exponent - MAX(places, 0);
    if (places > MAX_PLACES || shift <= 0)
        return fabs(value) >= 1 && fabs(value) < 1e15
                   ? write_scaled(out, value < 0, (uint64_t)fabs(value), 0)
                   : write_by_trial(out, value, is_float);

    Wide quarter_unit = power_of_five(places), middle = quarter_unit * 4 * mantissa;
    bool is_power_of_two = mantissa == 1ULL << (bits - 1); /* its lower neighbour is nearer */
    uint64_t below = (middle - quarter_unit * (is_power_of_two ? 1 : 2)) >> shift;
    uint64_t highest = (middle + 2 * quarter_unit - 1) >> shift;
    uint64_t doubled = middle >> (shift - 1); /* keeps the bit that rounds */
    for (; places >= 4 && below / 10000 < highest / 10000; places -= 4)
        below /= 10000, highest /= 10000, doubled /= 10000;
    for (; places >= 1 && below / 10 < highest / 10; places--)
        below /= 10, highest /= 10, doubled /= 10;
    uint64_t nearest = (doubled + 1) / 2;
    return write_scaled(out, value < 0, MAX(below + 1, MIN(nearest, highest)), places);
}

char *decimal_from_double(char *out, double value) {
    return write_shortest(out, value, false);
}

char *decimal_from_float(char *out, float value) {
    return write_shortest(out, value, true);
}

char *decimal_rounded(char *out, double value, int places) {
    double scaled = places <= MAX_ROUNDED_PLACES ? fabs(value) * POWERS_OF_TEN[places] : NAN;
    if (!(scaled < 1e15))
        return decimal_from_double(out, value); /* which has no digits to spare */
    return write_scaled(out, value < 0, (uint64_t)llrint(scaled), places);
}

int decimal_places_for(double size) {
    return size > 0 && size < 100 ? 8 - (int)floor(log10(size)) : size == 0 ? 9 : 6;
}
