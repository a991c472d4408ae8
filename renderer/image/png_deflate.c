#include "renderer/image/png_deflate.h"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "renderer/base/parallel.h"

/* A strip stays in the L2 cache between filter and deflate. A batch of them bounds the memory. */
enum { STRIP_BYTES = 128 << 10, BATCH_STRIPS = 32 };
enum { FILTER_NONE = 0, FILTER_UP = 2, ZLIB_HEADER_BYTES = 2, ZLIB_TRAILER_BYTES = 4 };

typedef uint8_t ByteLanes __attribute__((vector_size(16), aligned(1), may_alias));

typedef struct {
    struct isal_zstream stream;
    _Alignas(16) uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    uint8_t filtered[];
} Scratch;

typedef struct {
    uint8_t *data;
    size_t size, filtered_size;
    uint32_t adler;
} Strip;

typedef struct {
    Context *context;
    const Raster *raster;
    size_t stride;       /* of the raster */
    size_t line_bytes;   /* of a filtered row, with its filter's number */
    uint32_t strip_rows; /* of every strip but the last */
    size_t strip_count, strip_capacity, batch_start;
    Strip strips[BATCH_STRIPS];
    Scratch *scratch[MAX_THREADS];
} Deflater;

static void subtract_rows(uint8_t *to, const uint8_t *row, const uint8_t *above, size_t size) {
    size_t i = 0;
    for (; i + sizeof(ByteLanes) <= size; i += sizeof(ByteLanes))
        *(ByteLanes *)(to + i) = *(const ByteLanes *)(row + i) - *(const ByteLanes *)(above + i);
    for (; i < size; i++)
        to[i] = row[i] - above[i];
}

static void drop_fourth_bytes(uint8_t *row, size_t width) {
    for (size_t x = 1; x < width; x++)
        memmove(row + 3 * x, row + 4 * x, 4);
}

/* Needs room for a whole row of the raster after the filter's number. */
static void filter_row(const Deflater *deflater, uint32_t y, uint8_t *line) {
    const uint8_t *row = (const uint8_t *)deflater->raster->pixels + y * deflater->stride;
    line[0] = y ? FILTER_UP : FILTER_NONE;
    if (y)
        subtract_rows(line + 1, row, row - deflater->stride, deflater->stride);
    else
        memcpy(line + 1, row, deflater->stride);
    if (deflater->raster->kind == PIXELS_RGBX)
        drop_fourth_bytes(line + 1, deflater->raster->width);
}

static void deflate_strip(void *shared, size_t index, unsigned thread) {
    Deflater *deflater = shared;
    if (!deflater->scratch[thread])
        deflater->scratch[thread] = memory_alloc(
            deflater->context, 1, sizeof(Scratch) + deflater->strip_rows * (deflater->stride + 1));
    Scratch *scratch = deflater->scratch[thread];
    if (!scratch)
        return;

    size_t number = deflater->batch_start + index;
    uint32_t top = number * deflater->strip_rows;
    uint32_t rows = MIN(deflater->strip_rows, deflater->raster->height - top);
    for (uint32_t y = 0; y < rows; y++)
        filter_row(deflater, top + y, scratch->filtered + y * deflater->line_bytes);
    Strip *strip = &deflater->strips[index];
    strip->filtered_size = rows * deflater->line_bytes;
    strip->adler = isal_adler32(1, scratch->filtered, strip->filtered_size);

    /* A full flush ends on a byte, so that strips can simply follow each other. */
    struct isal_zstream *stream = &scratch->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = scratch->tables;
    stream->level_buf_size = sizeof scratch->tables;
    stream->end_of_stream = number + 1 == deflater->strip_count;
    stream->flush = stream->end_of_stream ? NO_FLUSH : FULL_FLUSH;
    stream->next_in = scratch->filtered;
    stream->avail_in = strip->filtered_size;
    stream->next_out = strip->data;
    stream->avail_out = deflater->strip_capacity - ZLIB_HEADER_BYTES - ZLIB_TRAILER_BYTES;
    if (isal_deflate_stateless(stream) != COMP_OK)
        context_fail(deflater->context, ERROR_INTERNAL, (Place){0}, "Deflating a PNG failed.");
    strip->size = stream->total_out;
}

static bool write_strip(Deflater *deflater, size_t index, uint32_t *adler, Sink *out) {
    Strip strip = deflater->strips[index];
    size_t number = deflater->batch_start + index;
    *adler = adler32_combine(*adler, strip.adler, (z_off_t)strip.filtered_size);
    if (number + 1 == deflater->strip_count)
        for (int shift = 24; shift >= 0; shift -= 8)
            strip.data[strip.size++] = *adler >> shift;
    if (number == 0) {
        strip.data -= ZLIB_HEADER_BYTES;
        strip.size += ZLIB_HEADER_BYTES;
        strip.data[0] = 0x78; /* deflate with a window of 32 KiB */
        strip.data[1] = 0x01; /* the fastest level, and the header's check */
    }
    return sink_write(deflater->context, out, strip.data, strip.size);
}

static bool deflate_batches(Deflater *deflater, Sink *out) {
    uint32_t adler = 1;
    for (; deflater->batch_start < deflater->strip_count; deflater->batch_start += BATCH_STRIPS) {
        size_t count = MIN(BATCH_STRIPS, deflater->strip_count - deflater->batch_start);
        if (!parallel_for(deflater->context, count, deflate_strip, deflater))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!write_strip(deflater, i, &adler, out))
                return false;
    }
    return true;
}

bool deflate_raster(Context *context, const Raster *raster, Sink *out) {
    size_t width = raster->width;
    Deflater deflater = {context, raster,
                         .stride = width * (raster->kind == PIXELS_GRAY16 ? 2 : 4)};
    deflater.line_bytes = 1 + (raster->kind == PIXELS_RGBX ? 3 * width : deflater.stride);
    deflater.strip_rows = MIN(raster->height, howmany(STRIP_BYTES, deflater.stride));
    deflater.strip_count = howmany(raster->height, deflater.strip_rows);
    deflater.strip_capacity = compressBound(deflater.strip_rows * deflater.line_bytes) + 64;

    size_t slots = MIN(BATCH_STRIPS, deflater.strip_count);
    uint8_t *deflated = memory_alloc(context, slots, deflater.strip_capacity);
    if (!deflated)
        return false;
    for (size_t i = 0; i < slots; i++)
        deflater.strips[i].data = deflated + i * deflater.strip_capacity + ZLIB_HEADER_BYTES;
    bool is_done = deflate_batches(&deflater, out);
    for (size_t i = 0; i < MAX_THREADS; i++)
        memory_free(context, deflater.scratch[i]);
    memory_free(context, deflated);
    return is_done;
}
