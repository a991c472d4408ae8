#include "renderer/image/decoders/png_truecolor.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "renderer/base/vector_state.h"

/* ISA-L saves its window after each call, so that rows are best asked for many at a time. */
enum { BATCH_BYTES = 128 << 10, CHUNK_OVERHEAD = 12 };

typedef enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH } Filter;

/* A pixel's bytes, in the first four lanes. */
typedef int16_t Pixel __attribute__((vector_size(16)));
typedef uint64_t PixelWords __attribute__((vector_size(16)));

static inline Pixel spread(uint64_t texel) {
    return (Pixel)(PixelWords){(texel | texel << 24) & 0x00FF00FF00FF00FF};
}

static inline uint32_t gather(Pixel pixel) {
    uint64_t lanes = ((PixelWords)pixel)[0];
    return (uint32_t)(lanes | lanes >> 24);
}

static inline Pixel choose(Pixel mask, Pixel if_set, Pixel if_clear) {
    return (mask & if_set) | (~mask & if_clear);
}

/* The neighbour nearest to left + above - corner. With low <= high for left and above, that is high
 * while 3 corner <= 2 low + high, low from 3 corner >= low + 2 high on, and the corner in between.
 */
static inline Pixel predict_paeth(Pixel left, Pixel above, Pixel corner) {
    Pixel low = choose(left > above, above, left), high = choose(left > above, left, above);
    Pixel balance = corner * 3 - above - left;
    return corner + ((low - corner) & (balance >= high)) + ((high - corner) & (balance <= low));
}

/* `texels` holds the row above, and then this one. A pixel of three bytes is read as four. */
static inline __attribute__((always_inline)) void undo_filter(Filter filter, const uint8_t *bytes,
                                                              size_t pixel_size, size_t width,
                                                              uint32_t *texels) {
    uint32_t opaque = pixel_size == 3 ? 0xFF000000 : 0;
    Pixel left = {0}, corner = {0};
    for (size_t x = 0; x < width; x++, bytes += pixel_size) {
        uint32_t difference;
        memcpy(&difference, bytes, sizeof difference);
        Pixel above = spread(texels[x]);
        Pixel prediction = filter == FILTER_NONE      ? (Pixel){0}
                           : filter == FILTER_SUB     ? left
                           : filter == FILTER_UP      ? above
                           : filter == FILTER_AVERAGE ? (left + above) >> 1
                                                      : predict_paeth(left, above, corner);
        left = (prediction + spread(difference)) & 0xFF;
        corner = above;
        texels[x] = gather(left) | opaque;
    }
}

static bool read_row(const uint8_t *row, size_t pixel_size, size_t width, uint32_t *texels) {
#pragma GCC unroll 5 /* which gives each filter a loop of its own */
    for (Filter filter = FILTER_NONE; filter <= FILTER_PAETH; filter++)
        if (row[0] == filter)
            undo_filter(filter, row + 1, pixel_size, width, texels);
    return row[0] <= FILTER_PAETH;
}

static uint32_t big_endian_at(const uint8_t *at) {
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return be32toh(word);
}

static bool feed_next_chunk(struct inflate_state *inflater, Bytes *chunks) {
    if (chunks->size < CHUNK_OVERHEAD)
        return false;
    const uint8_t *type = chunks->data + 4, *data = type + 4;
    size_t size = big_endian_at(chunks->data);
    if (size > chunks->size - CHUNK_OVERHEAD || memcmp(type, "IDAT", 4) != 0 ||
        crc32_gzip_refl(0, type, 4 + size) != big_endian_at(data + size))
        return false;
    inflater->next_in = (uint8_t *)data;
    inflater->avail_in = size;
    *chunks = (Bytes){data + size + 4, chunks->size - size - CHUNK_OVERHEAD};
    return true;
}

static bool inflate_exactly(struct inflate_state *inflater, Bytes *chunks, uint8_t *to,
                            size_t size) {
    inflater->next_out = to;
    inflater->avail_out = size;
    while (isal_inflate(inflater) == ISAL_DECOMP_OK) {
        if (inflater->avail_out == 0)
            return true;
        if (inflater->avail_in || !feed_next_chunk(inflater, chunks))
            break;
    }
    return false;
}

bool png_decode_truecolor(Decoding *decoding, ImageHeader header, Bytes chunks) {
    Context *context = decoding->context;
    size_t pixel_size = header.has_alpha ? 4 : 3, row_size = 1 + header.width * pixel_size;
    size_t batch_rows = MIN(howmany(BATCH_BYTES, row_size), header.height);
    struct inflate_state *inflater = NEW(context, struct inflate_state, 1);
    uint8_t *batch = NEW_ZEROED(context, uint8_t, batch_rows * row_size + 1);
    uint32_t *texels = NEW_ZEROED(context, uint32_t, header.width);
    if (!inflater || !batch || !texels || !decoding_start(decoding, header.width, header.height, 0))
        return false;
    isal_inflate_init(inflater);
    inflater->crc_flag = ISAL_ZLIB;

    bool is_sound = feed_next_chunk(inflater, &chunks);
    for (size_t y = 0; is_sound && y < header.height; y++) {
        if (y % batch_rows == 0) {
            is_sound = inflate_exactly(inflater, &chunks, batch,
                                       MIN(batch_rows, header.height - y) * row_size);
            clear_vector_state();
        }
        is_sound = is_sound &&
                   read_row(batch + y % batch_rows * row_size, pixel_size, header.width, texels);
        mip_builder_add_row(decoding->builder, texels);
    }
    memory_free(context, inflater);
    memory_free(context, batch);
    memory_free(context, texels);
    return is_sound;
}
