/* Numbers as JSON text, at a small fraction of printf's cost.
 *
 * Each function writes at `out`, which has DECIMAL_ROOM bytes of room, and returns the end of the
 * text. It is not terminated. What is not finite is written as null, and -0 as 0. */
#pragma once

#include <stdint.h>

enum { DECIMAL_ROOM = 64 };

char *decimal_from_integer(char *out, uint64_t value);

/* The fewest digits that read back as the same number. */
char *decimal_from_double(char *out, double value);
char *decimal_from_float(char *out, float value);

/* Rounded to so many places after the point, and without trailing zeros. */
char *decimal_rounded(char *out, double value, int places);

/* The places that show a hundred-millionth of `size`, and at least six. */
int decimal_places_for(double size);
