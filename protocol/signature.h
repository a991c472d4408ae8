/* Signed URLs, which let an <img> tag fetch a stored model's picture without the key. */
#pragma once

#include "renderer/base/memory.h"

enum { DEFAULT_SIGNATURE_SECONDS = 3600 };

typedef ARRAY(const char *) Keys;

/* Adds the keys of a key file: one a line, without blank lines and # comments. The first signs. */
bool keys_parse(Context *context, Bytes text, Keys *keys);

/* Takes the same time wherever the two differ. */
bool keys_contain(const Keys *keys, const char *candidate);

/* `url` with `expires` and `signature` appended. It is a path under /v1/models/ID/ with any query,
 * and may begin with a scheme and host, which are kept but not signed. NULL is an error. */
char *signature_sign(Context *context, const char *key, const char *url, int64_t expires);

/* Checks a path and query, exactly as sent, against each key, and gives its time of expiry. */
bool signature_check(Context *context, const Keys *keys, const char *target, int64_t now,
                     int64_t *expires);

enum { DIGEST_BYTES = 32, DIGEST_TEXT_SIZE = 2 * DIGEST_BYTES + 1 };

/* Writes two lower-case digits a byte, and a terminator. */
void hex_encode(Bytes bytes, char *text);
/* SHA-256, in hex. */
void digest_of(Bytes bytes, char text[DIGEST_TEXT_SIZE]);
/* Whether the text is exactly `length` lower-case hex digits. */
bool is_hex(const char *text, size_t length);
