/* Hexadecimal digits, in either letter case. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* -1 if it is none. */
static inline int hex_digit_value(uint8_t digit) {
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    digit |= 0x20;
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

/* -1 unless there are two. The second is looked at only if the first is a digit. */
static inline int hex_pair_value(const uint8_t *pair) {
    int high = hex_digit_value(pair[0]), low = high < 0 ? -1 : hex_digit_value(pair[1]);
    return low < 0 ? -1 : 16 * high + low;
}

/* Undoes a URI's escapes of bytes from `least` up, and gives the size of the terminated result.
 * Any other percent sign stays. `decoded` may be `from`. */
static inline size_t percent_decode_bytes(const char *from, char *decoded, int least) {
    char *to = decoded;
    for (; *from; from++) {
        int byte = *from == '%' ? hex_pair_value((const uint8_t *)from + 1) : -1;
        *to++ = byte >= least ? (char)byte : *from;
        from += byte >= least ? 2 : 0;
    }
    *to = '\0';
    return (size_t)(to - decoded);
}

/* In place. "%00" stays, since it would end the string. */
static inline void percent_decode(char *string) {
    percent_decode_bytes(string, string, 1);
}
