/* Textures whose texels a reader has made or been handed, with no image file behind them. */
#pragma once

#include "renderer/image/texture.h"

/* The caller fills `texels` before the texture is first decoded: blue, green, red and alpha, the
 * top row first. As with texture_open, `texture` may be NULL after a warning. */
bool raw_texture_create(Context *context, const char *name, uint32_t width, uint32_t height,
                        uint8_t **texels, Texture **texture);
