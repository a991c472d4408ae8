/* Ever smaller copies of an image, made in one pass while its rows are decoded. */
#pragma once

#include "renderer/base/memory.h"

enum { MAX_MIP_LEVELS = 32 };

/* What the channels hold, which decides how they are averaged. */
typedef enum {
    TEXELS_DATA,           /* four numbers, each by itself */
    TEXELS_COLOR,          /* sRGB and opacity: in linear light, and weighted by the opacity */
    TEXELS_COLOR_AND_DATA, /* sRGB, with an alpha that is ignored or is no opacity */
    TEXEL_KIND_COUNT
} TexelKind;

typedef struct {
    uint32_t width, height;
    const uint32_t *texels; /* red in the low byte, straight alpha; the top row first */
} MipLevel;

/* Each level is half the last one, rounded down, and the smallest is 1 x 1. */
typedef struct {
    MipLevel levels[MAX_MIP_LEVELS];
    unsigned level_count;
} Mipmaps;

typedef struct MipBuilder MipBuilder;

/* The `reduction` largest levels are never stored. */
MipBuilder *mip_builder_start(Context *context, uint32_t width, uint32_t height, TexelKind kind,
                              unsigned reduction);
/* Takes each row in turn, from the top. */
void mip_builder_add_row(MipBuilder *builder, const uint32_t *texels);
/* Frees the builder. The result is one block of memory. */
const Mipmaps *mip_builder_finish(Context *context, MipBuilder *builder);
