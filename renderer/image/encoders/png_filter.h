#pragma once

#include "renderer/image/encode.h"

/* In the file, where a raster's ignored fourth byte is left out. */
static inline size_t stored_pixel_bytes(PixelKind kind) {
    return kind == PIXELS_GRAY16 ? 2 : kind == PIXELS_RGBX ? 3 : 4;
}

/* Writes the filter's number, and then each stored byte less its prediction. `line` needs room for
 * one byte more than a row of the raster. */
void filter_row(const Raster *raster, uint32_t y, uint8_t *line);
