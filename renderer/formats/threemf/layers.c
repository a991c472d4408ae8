#include "renderer/formats/threemf/layers.h"

#include "renderer/formats/mesh_builder.h"
#include "renderer/image/raw_texture.h"

enum { MAX_BAKED_SIDE = 2048, SRGB_STEPS = 4096 };

static Color blend(const LayerStack *stack, const Color *colors) {
    Color result = stack->count ? colors[0] : NEUTRAL_COLOR;
    for (size_t i = 1; i < stack->count; i++) {
        Color over = colors[i], under = color_scale(result, 1 - over.a);
        result = stack->layers[i].multiplies
                     ? (Color){result.r * over.r, result.g * over.g, result.b * over.b, 1}
                     : (Color){over.r * over.a + under.r, over.g * over.a + under.g,
                               over.b * over.a + under.b, 1};
    }
    result.a = 1;
    return result;
}

Color layers_blend_colors(const LayerStack *stack) {
    Color colors[MAX_LAYERS];
    for (size_t i = 0; i < stack->count; i++)
        colors[i] = stack->layers[i].color;
    return blend(stack, colors);
}

const Layer *layers_top_texture(const LayerStack *stack) {
    for (size_t i = stack->count; i > 0; i--)
        if (stack->layers[i - 1].map)
            return &stack->layers[i - 1];
    return NULL;
}

bool layers_are_a_product(const LayerStack *stack) {
    size_t texture_count = 0;
    for (size_t i = 0; i < stack->count; i++) {
        texture_count += stack->layers[i].map != NULL;
        if (i > 0 && texture_count > 0 && !stack->layers[i].multiplies)
            return false;
    }
    return texture_count == 1;
}

bool layers_are_alike(const LayerStack *a, const LayerStack *b) {
    for (size_t i = 0; i < a->count && a->count == b->count; i++) {
        Color first = a->layers[i].color, second = b->layers[i].color;
        if (a->layers[i].map != b->layers[i].map || first.r != second.r || first.g != second.g ||
            first.b != second.b || first.a != second.a)
            return false;
    }
    return a->count == b->count;
}

typedef struct {
    const LayerStack *stack;
    const MipLevel *images[MAX_LAYERS]; /* NULL for a colour, and for a damaged texture */
    uint32_t width, height;
    uint8_t byte_from_linear[SRGB_STEPS + 1];
} Oven;

static bool decode_layers(Context *context, Oven *oven) {
    for (size_t i = 0; i < oven->stack->count; i++) {
        const TextureMap *map = oven->stack->layers[i].map;
        const Mipmaps *mipmaps = NULL;
        /* The bottom layer is opaque, whatever its alpha. */
        TexelKind kind = i == 0 ? TEXELS_COLOR_AND_DATA : TEXELS_COLOR;
        unsigned reduction = 0;
        while (map && reduction < MAX_TEXTURE_REDUCTION &&
               MAX(map->texture->width, map->texture->height) >> reduction > MAX_BAKED_SIDE)
            reduction++;
        if (map && !texture_decode(context, map->texture, kind, reduction, &mipmaps))
            return false;
        if (!mipmaps)
            continue;
        oven->images[i] = &mipmaps->levels[0];
        oven->width = MAX(oven->width, oven->images[i]->width);
        oven->height = MAX(oven->height, oven->images[i]->height);
    }
    return true;
}

static Color layer_color_at(const Oven *oven, size_t layer, size_t x, size_t y) {
    const MipLevel *image = oven->images[layer];
    if (!image)
        return oven->stack->layers[layer].color;
    uint32_t texel = image->texels[y * image->height / oven->height * image->width +
                                   x * image->width / oven->width];
    return (Color){linear_from_byte(texel & 255), linear_from_byte(texel >> 8 & 255),
                   linear_from_byte(texel >> 16 & 255), (texel >> 24) / 255.0F};
}

static uint8_t encode(const Oven *oven, float linear) {
    return oven->byte_from_linear[lrintf(fminf(linear, 1) * SRGB_STEPS)];
}

bool layers_bake(Context *context, const LayerStack *stack, TextureMap *map) {
    Oven oven = {.stack = stack, .width = 1, .height = 1};
    for (size_t i = 0; i <= SRGB_STEPS; i++)
        oven.byte_from_linear[i] = lrintf(255 * srgb_from_linear((float)i / SRGB_STEPS));
    *map = *layers_top_texture(stack)->map;
    uint8_t *texel;
    if (!decode_layers(context, &oven) ||
        !raw_texture_create(context, map->texture->name, oven.width, oven.height, &texel,
                            &map->texture))
        return false;
    for (size_t y = 0; y < oven.height; y++)
        for (size_t x = 0; x < oven.width; x++, texel += 4) {
            Color colors[MAX_LAYERS];
            for (size_t layer = 0; layer < stack->count; layer++)
                colors[layer] = layer_color_at(&oven, layer, x, y);
            Color color = blend(stack, colors);
            memcpy(texel,
                   (uint8_t[]){encode(&oven, color.b), encode(&oven, color.g),
                               encode(&oven, color.r), 255},
                   4);
        }
    return true;
}
