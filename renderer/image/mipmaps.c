/* Rows flow down a cascade of levels as floats in linear light, so that each stored texel is
 * rounded once, and a level that is not stored costs one row of memory. */
#include "renderer/image/mipmaps.h"

#include "renderer/math/color.h"

typedef float Rgba __attribute__((vector_size(16)));
typedef int32_t RgbaInt __attribute__((vector_size(16)));

/* Enough that every sRGB code comes back as itself. */
enum { LINEAR_STEPS = 4095 };

/* Added to every opacity, so that a wholly transparent region keeps its colour. */
static const float LEAST_WEIGHT = 1.0F / 256;

typedef struct {
    uint32_t width, height;
    uint32_t finished_rows;
    Rgba *row;        /* the one being summed */
    uint32_t *texels; /* NULL if the level is not stored */
} Level;

struct MipBuilder {
    /* The product of a texel's four entries is its colour times its weight, and its alpha. */
    Rgba factors[4][256];
    uint8_t code_from_linear[LINEAR_STEPS + 1];
    bool is_weighted;
    Level levels[MAX_MIP_LEVELS];
    unsigned level_count;
    Mipmaps *mipmaps;
    Rgba rows[];
};

static void fill_tables(MipBuilder *builder, TexelKind kind) {
    builder->is_weighted = kind == TEXELS_COLOR;
    unsigned step = 0;
    for (int code = 0; code < 256; code++) {
        float value = code / 255.0F, upper_edge = (code + 0.5F) / 255;
        if (kind != TEXELS_DATA) {
            value = linear_from_srgb(value);
            upper_edge = linear_from_srgb(upper_edge);
        }
        float alpha = code + LEAST_WEIGHT, weight = builder->is_weighted ? alpha : 1;
        builder->factors[0][code] = (Rgba){value, 1, 1, 1};
        builder->factors[1][code] = (Rgba){1, value, 1, 1};
        builder->factors[2][code] = (Rgba){1, 1, value, 1};
        builder->factors[3][code] = (Rgba){weight, weight, weight, alpha};
        for (; step <= LINEAR_STEPS && step < upper_edge * LINEAR_STEPS; step++)
            builder->code_from_linear[step] = code;
    }
}

static bool allocate_mipmaps(Context *context, MipBuilder *builder, unsigned first_stored) {
    size_t texel_count = 0;
    for (unsigned i = first_stored; i < builder->level_count; i++)
        texel_count += (size_t)builder->levels[i].width * builder->levels[i].height;
    Mipmaps *mipmaps = memory_alloc(context, 1, sizeof(Mipmaps) + texel_count * sizeof(uint32_t));
    if (!mipmaps)
        return false;
    *mipmaps = (Mipmaps){0};
    uint32_t *texels = (uint32_t *)(mipmaps + 1);
    for (unsigned i = first_stored; i < builder->level_count; i++) {
        Level *level = &builder->levels[i];
        level->texels = texels;
        mipmaps->levels[mipmaps->level_count++] = (MipLevel){level->width, level->height, texels};
        texels += (size_t)level->width * level->height;
    }
    builder->mipmaps = mipmaps;
    return true;
}

MipBuilder *mip_builder_start(Context *context, uint32_t width, uint32_t height, TexelKind kind,
                              unsigned reduction) {
    size_t row_texels = 2 * (size_t)width + MAX_MIP_LEVELS;
    MipBuilder *builder = memory_zeroed(context, 1, sizeof *builder + row_texels * sizeof(Rgba));
    if (!builder)
        return NULL;
    fill_tables(builder, kind);
    Rgba *row = builder->rows;
    for (unsigned i = 0; i < MAX_MIP_LEVELS && MAX(width, height) >> i; i++) {
        Level level = {.width = MAX(width >> i, 1), .height = MAX(height >> i, 1), .row = row};
        builder->levels[builder->level_count++] = level;
        row += level.width;
    }
    return allocate_mipmaps(context, builder, MIN(reduction, builder->level_count - 1)) ? builder
                                                                                        : NULL;
}

static void store_row(const MipBuilder *builder, const Level *level) {
    uint32_t *texels = level->texels + (size_t)level->finished_rows * level->width;
    const uint8_t *codes = builder->code_from_linear;
    for (uint32_t x = 0, width = level->width; x < width; x++) {
        Rgba sum = level->row[x];
        float scale = builder->is_weighted ? LINEAR_STEPS / sum[3] : LINEAR_STEPS;
        RgbaInt steps =
            __builtin_convertvector(sum * (Rgba){scale, scale, scale, 1} + 0.5F, RgbaInt);
        texels[x] = codes[steps[0]] | codes[steps[1]] << 8 | codes[steps[2]] << 16 |
                    (uint32_t)steps[3] << 24;
    }
}

/* Sets the next level's row to `kept` times itself, plus `weight` times this level's row halved.
 *
 * Of 2n + 1 texels, each of n covers 2 + 1/n: number x takes (n - x) / n of texel 2x, all of
 * 2x + 1, and (x + 1) / n of 2x + 2. */
static void add_to_next(const Level *level, float kept, float weight) {
    const Rgba *from = level->row;
    Rgba *to = level[1].row;
    size_t half = level->width / 2;
    if (level->width == 1) {
        to[0] = to[0] * kept + from[0] * weight;
    } else if (level->width % 2 == 0) {
        for (size_t x = 0; x < half; x++)
            to[x] = to[x] * kept + (from[2 * x] + from[2 * x + 1]) * (weight / 2);
    } else {
        for (int x = 0, n = (int)half; x < n; x++, from += 2) {
            Rgba sum = from[0] * (float)(n - x) + from[1] * (float)n + from[2] * (float)(x + 1);
            to[x] = to[x] * kept + sum * (weight / level->width);
        }
    }
}

/* Passes a finished row on, with the same weights down the image as across it. */
static void pass_row_down(MipBuilder *builder, unsigned index) {
    Level *level = &builder->levels[index];
    uint32_t y = level->finished_rows++, height = level->height, half = height / 2;
    if (index + 1 == builder->level_count)
        return;
    bool is_even = height % 2 == 0;
    bool ends_a_row = height == 1 || (is_even ? y % 2 == 1 : y % 2 == 0 && y > 0);
    uint32_t number = y / 2;
    if (ends_a_row) {
        add_to_next(level, height > 1, height == 1 ? 1 : is_even ? 0.5F : (float)number / height);
        if (level[1].texels)
            store_row(builder, &level[1]);
        pass_row_down(builder, index + 1);
    }
    if (y % 2 == 0 && number < half)
        add_to_next(level, 0, is_even ? 0.5F : (float)(half - number) / height);
    else if (!ends_a_row)
        add_to_next(level, 1, (float)half / height);
}

void mip_builder_add_row(MipBuilder *builder, const uint32_t *texels) {
    Level *level = &builder->levels[0];
    size_t width = level->width;
    if (level->texels)
        memcpy(level->texels + level->finished_rows * width, texels, width * sizeof *texels);
    const uint8_t *codes = (const uint8_t *)texels;
    Rgba *row = level->row;
    for (size_t x = 0; x < width; x++, codes += 4)
        row[x] = (builder->factors[0][codes[0]] * builder->factors[1][codes[1]]) *
                 (builder->factors[2][codes[2]] * builder->factors[3][codes[3]]);
    pass_row_down(builder, 0);
}

const Mipmaps *mip_builder_finish(Context *context, MipBuilder *builder) {
    const Mipmaps *mipmaps = builder->mipmaps;
    memory_free(context, builder);
    return mipmaps;
}
