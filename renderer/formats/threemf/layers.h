/* Multi-properties: colours and textures laid over each other, and blended in linear light. */
#pragma once

#include "renderer/scene/material.h"

enum { MAX_LAYERS = 8 };

typedef struct {
    Color color;           /* white for a texture */
    const TextureMap *map; /* or NULL */
    uint32_t uv;           /* for a texture, in the part's `uvs` */
    bool multiplies;       /* or else it is mixed in by its alpha */
    bool is_cut_off[2];    /* in u and v: it is transparent beyond its edges */
} Layer;

/* From the bottom up. */
typedef struct {
    Layer layers[MAX_LAYERS];
    size_t count;
    bool starts_with_material; /* over which the others are laid once they are blended */
} LayerStack;

/* The opaque result, with white for each texture. */
Color layers_blend_colors(const LayerStack *stack);
/* NULL if there is none. */
const Layer *layers_top_texture(const LayerStack *stack);
/* Whether the result is one texture times the blended colours, as a material has it. */
bool layers_are_a_product(const LayerStack *stack);

/* Blends any other stack into a new texture, which wraps as the top one does. */
bool layers_bake(Context *context, const LayerStack *stack, TextureMap *map);
/* Whether both would be baked into the same texture. */
bool layers_are_alike(const LayerStack *a, const LayerStack *b);
