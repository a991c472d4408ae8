/* TGA, BMP and GIF, which older models use, through stb_image. */
#include "renderer/image/decoders/decoder.h"

/* stb_image passes nothing to its allocator. This is set for the length of each call. */
static _Thread_local Context *allocating_context;

#define STBI_MALLOC(size) memory_zeroed(allocating_context, size, 1)
#define STBI_REALLOC(block, size) memory_resize(allocating_context, block, size, 1)
#define STBI_FREE(block) memory_free(allocating_context, block)
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ASSERT(condition) ((void)0)
#ifndef __clang_analyzer__ /* the library's own code is not ours to lint */
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>

/* From memory, stb_image would read zeros past the end, and so hide that a file is cut off. */
typedef struct {
    Bytes unread;
    bool was_overrun;
} Stream;

static void skip_bytes(void *state, int count) {
    Stream *stream = state;
    size_t size = MIN((size_t)count, stream->unread.size);
    stream->unread = (Bytes){stream->unread.data + size, stream->unread.size - size};
}

static int read_bytes(void *state, char *to, int wanted) {
    enum { READ_AHEAD = 128 }; /* any other size is needed in full */
    Stream *stream = state;
    int count = (int)MIN((size_t)wanted, stream->unread.size);
    stream->was_overrun |= count < wanted && (count == 0 || wanted != READ_AHEAD);
    memcpy(to, stream->unread.data, count);
    skip_bytes(stream, count);
    return count;
}

static int is_at_end(void *state) {
    return ((Stream *)state)->unread.size == 0;
}

static const stbi_io_callbacks CALLBACKS = {read_bytes, skip_bytes, is_at_end};

static bool read_header(Context *context, Bytes encoded, ImageHeader *header) {
    allocating_context = context;
    Stream stream = {encoded, false};
    int width, height, channels;
    if (!encoded.size || !stbi_info_from_callbacks(&CALLBACKS, &stream, &width, &height, &channels))
        return false;
    /* A BMP file that runs from the top has a negative height. */
    *header = (ImageHeader){width, llabs(height), channels % 2 == 0};
    return true;
}

/* Many programs write 32 bits a pixel, and leave the last eight at zero. */
static void repair_unused_alpha(uint32_t *texels, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (texels[i] >> 24)
            return;
    for (size_t i = 0; i < count; i++)
        texels[i] |= 0xFF000000;
}

static bool decode(Decoding *decoding) {
    allocating_context = decoding->context;
    Stream stream = {decoding->encoded, false};
    int width, height, channels;
    uint32_t *texels =
        (uint32_t *)stbi_load_from_callbacks(&CALLBACKS, &stream, &width, &height, &channels, 4);
    bool is_whole = texels && !stream.was_overrun;
    if (is_whole)
        repair_unused_alpha(texels, (size_t)width * height);
    bool succeeded = is_whole && decoding_take_image(decoding, width, height, texels);
    memory_free(decoding->context, texels);
    return succeeded;
}

const ImageDecoder LEGACY_DECODER = {read_header, decode};
