/* Images that a model carries. They stay encoded until a picture needs them, and are then decoded
 * no larger than it can show. */
#pragma once

#include "renderer/base/memory.h"

enum { MAX_MIP_LEVELS = 32, MAX_TEXTURE_REDUCTION = 3 };

typedef struct {
    uint32_t width, height;
    const uint32_t *texels; /* red in the low byte, straight alpha; the top row first */
} MipLevel;

/* Each level is half the last one, down to 1 x 1. */
typedef struct {
    MipLevel levels[MAX_MIP_LEVELS];
    unsigned level_count;
} Mipmaps;

typedef struct {
    const char *name;
    Bytes encoded;
    uint32_t width, height;
    bool has_alpha; /* the encoding has room for it */

    Memory *owner; /* keeps what is decoded for as long as the model lives */
    const Mipmaps *decoded[2][MAX_TEXTURE_REDUCTION + 1];
} Texture;

/* Reads only the header. An image that is damaged or of an unknown kind gives a warning and a NULL
 * texture; one past the size limit is an error. `encoded` must outlive the texture. */
bool texture_open(Context *context, const char *name, Bytes encoded, Texture **texture);

/* Mipmaps that start at the full size divided by 2 to the `reduction`. Those of an sRGB image are
 * averaged in linear light. Pixels that cannot be decoded give a warning and NULL mipmaps.
 * Different textures may be decoded at the same time. */
bool texture_decode(Context *context, Texture *texture, bool is_srgb, unsigned reduction,
                    const Mipmaps **mipmaps);
