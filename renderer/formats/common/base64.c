#include "renderer/formats/common/base64.h"

#include "renderer/base/text.h"

enum { NOT_BASE64 = 0xFF };

bool base64_decode(Context *context, Bytes text, Bytes *bytes) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256];
    memset(values, NOT_BASE64, sizeof values);
    for (int i = 0; i < 64; i++)
        values[(uint8_t)DIGITS[i]] = i;
    uint8_t *start = NEW(context, uint8_t, text.size / 4 * 3 + 2), *to = start;
    *bytes = (Bytes){0};
    if (!start)
        return false;
    const uint8_t *at = text.data, *end = at + text.size;
    for (; end - at >= 4; at += 4, to += 3) {
        unsigned a = values[at[0]], b = values[at[1]], c = values[at[2]], d = values[at[3]];
        if ((a | b | c | d) == NOT_BASE64)
            break;
        to[0] = a << 2 | b >> 4, to[1] = b << 4 | c >> 2, to[2] = c << 6 | d;
    }
    /* The end, and whatever follows a line break, goes a digit at a time. */
    for (unsigned bits = 0, bit_count = 0; at < end && *at != '='; at++) {
        if (is_space(*at))
            continue;
        if (values[*at] == NOT_BASE64)
            return true;
        bits = bits << 6 | values[*at];
        bit_count += 6;
        if (bit_count >= 8)
            *to++ = bits >> (bit_count -= 8);
    }
    *bytes = (Bytes){start, to - start};
    return true;
}
