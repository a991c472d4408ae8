/* Decimal numbers in text: correctly rounded, and never read past `end`.
 *
 * Each parser takes the number that starts exactly at `at`, and returns where it stops, or NULL if
 * there is none. What follows it is the caller's to judge. */
#pragma once

#include "renderer/base/little_endian.h"

/* Also takes nan and inf, as C libraries spell them. */
const uint8_t *number_parse_double(const uint8_t *at, const uint8_t *end, double *value);

static inline bool is_digit(uint8_t byte) {
    return (uint8_t)(byte - '0') < 10;
}

/* Reads the digits among the next eight bytes without a branch, and returns their number. */
static inline unsigned number_scan_eight(const uint8_t *at, uint64_t *value) {
    uint64_t digits = little_endian(at, 8) ^ 0x3030303030303030;
    uint64_t others = (digits | (digits + 0x7676767676767676)) & 0x8080808080808080;
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    /* Shifting puts zeros in front. Neighbours then merge into pairs, fours and the eight. */
    digits = digits << (32 - 4 * count) << (32 - 4 * count);
    digits = (digits * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    digits = (digits * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    *value = digits * (1 + (10000ULL << 32)) >> 32;
    return count;
}

/* The part of number_parse_integer that is not worth inlining. */
const uint8_t *number_parse_any_integer(const uint8_t *at, const uint8_t *end, int64_t *value);

/* With an optional sign. A value past the range becomes INT64_MAX or its negative. */
static inline const uint8_t *number_parse_integer(const uint8_t *at, const uint8_t *end,
                                                  int64_t *value) {
    uint64_t digits = 0;
    unsigned count = end - at >= 8 ? number_scan_eight(at, &digits) : 0;
    if (count > 0 && count < 8) {
        *value = (int64_t)digits;
        return at + count;
    }
    int64_t any; /* so that the caller's variable can stay in a register */
    at = number_parse_any_integer(at, end, &any);
    *value = any;
    return at;
}
