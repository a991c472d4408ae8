#include "renderer/image/encoders/png_filter.h"

#include "renderer/image/encoders/clones.h"

enum { FILTER_SUB = 1, FILTER_PAETH = 4, BLOCK_BYTES = 64 };

static inline uint8_t excess(uint8_t a, uint8_t b) {
    return MAX(a, b) - b;
}

/* Of the three, the one nearest to left + above - corner. That guess lies `rise` below the higher
 * neighbour and `fall` above the lower one, so eight bits are enough to compare the distances. */
static inline uint8_t predict(uint8_t left, uint8_t above, uint8_t corner) {
    uint8_t low = MIN(left, above), high = MAX(left, above);
    uint8_t rise = excess(corner, low), fall = excess(high, corner);
    uint8_t other = fall <= excess(rise, fall) ? low : corner;
    return rise <= excess(fall, rise) ? high : other;
}

static inline void subtract_paeth(uint8_t *restrict to, const uint8_t *row, const uint8_t *above,
                                  size_t pixel_bytes, size_t size) {
    const uint8_t *left = row - pixel_bytes, *corner = above - pixel_bytes;
    for (size_t i = 0; i < size; i++)
        to[i] = row[i] - predict(left[i], above[i], corner[i]);
}

/* Where a row repeats the one above, its left neighbour included, the prediction is exact. */
static inline bool repeats_above(const uint8_t *row, const uint8_t *above) {
    typedef uint64_t Half __attribute__((vector_size(BLOCK_BYTES / 2), aligned(1), may_alias));
    const Half *ours = (const Half *)row, *theirs = (const Half *)above;
    Half changes = (ours[0] ^ theirs[0]) | (ours[1] ^ theirs[1]);
    return !(changes[0] | changes[1] | changes[2] | changes[3]) &&
           memcmp(row - 4, above - 4, 4) == 0;
}

ALSO_FOR("avx2")
static void filter_paeth(uint8_t *to, const uint8_t *row, size_t pixel_bytes, size_t size) {
    const uint8_t *above = row - size;
    size_t i = 0;
    for (; i < pixel_bytes; i++)
        to[i] = row[i] - above[i];
    for (; i + BLOCK_BYTES <= size; i += BLOCK_BYTES) {
        if (i >= 4 && repeats_above(row + i, above + i))
            memset(to + i, 0, BLOCK_BYTES);
        else
            subtract_paeth(to + i, row + i, above + i, pixel_bytes, BLOCK_BYTES);
    }
    if (i < size && size >= BLOCK_BYTES + pixel_bytes) {
        i = size - BLOCK_BYTES;
        subtract_paeth(to + i, row + i, above + i, pixel_bytes, BLOCK_BYTES);
    } else {
        subtract_paeth(to + i, row + i, above + i, pixel_bytes, size - i);
    }
}

static void filter_sub(uint8_t *to, const uint8_t *row, size_t pixel_bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        to[i] = row[i] - (i < pixel_bytes ? 0 : row[i - pixel_bytes]);
}

void filter_row(const Raster *raster, uint32_t y, uint8_t *line) {
    size_t pixel_bytes = raster_pixel_bytes(raster->kind), size = raster->width * pixel_bytes;
    const uint8_t *row = (const uint8_t *)raster->pixels + y * size;
    line[0] = y ? FILTER_PAETH : FILTER_SUB;
    (y ? filter_paeth : filter_sub)(line + 1, row, pixel_bytes, size);
    if (raster->kind == PIXELS_RGBX)
        for (size_t x = 1, width = raster->width; x < width; x++)
            memmove(line + 1 + 3 * x, line + 1 + 4 * x, 4);
}
