/* Colours as users write them, in sRGB. Neither function reports an error: callers know the place.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "renderer/math/color.h"

#define COLOR_SYNTAX "rrggbb or rrggbbaa in hex, or a CSS colour name"

bool color_from_text(const char *text, Color *color);
/* A string as above, or [r, g, b] or [r, g, b, a] from 0 to 1. */
bool color_from_json(const json_t *value, Color *color);

/* Eight bits a channel, with red in the low byte. */
uint32_t color_to_pixel(Color color);
