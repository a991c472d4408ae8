/* PNG through libpng. Gamma and colour profiles are ignored, as glTF demands. */
#include <png.h>

#include "renderer/image/decoders/png_truecolor.h"
#include "renderer/image/grey_image.h"

typedef struct {
    png_structp png;
    png_infop info;
    Bytes unread;
    ImageHeader header;
} PngReader;

/* Runs once the header is read. libpng may jump out of it. */
typedef bool PngStep(PngReader *reader, void *state);

static void jump_out(png_structp png, const char *message) {
    (void)message;
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

static void read_bytes(png_structp png, uint8_t *to, size_t size) {
    Bytes *unread = png_get_io_ptr(png);
    if (size > unread->size)
        png_error(png, "cut off");
    memcpy(to, unread->data, size);
    *unread = (Bytes){unread->data + size, unread->size - size};
}

static bool run_guarded(PngReader *reader, PngStep *step, void *state) {
    png_structp png = reader->png;
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, &reader->unread, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours gives the better message */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all but tRNS */
    png_read_info(png, reader->info);
    reader->header = (ImageHeader){png_get_image_width(png, reader->info),
                                   png_get_image_height(png, reader->info),
                                   (png_get_color_type(png, reader->info) & PNG_COLOR_MASK_ALPHA) ||
                                       png_get_valid(png, reader->info, PNG_INFO_tRNS)};
    return step(reader, state);
}

static bool with_png(Bytes encoded, PngStep *step, void *state) {
    if (!bytes_start_with(encoded, "\x89PNG"))
        return false;
    PngReader reader = {.unread = encoded};
    reader.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, jump_out, ignore_warning);
    reader.info = png_create_info_struct(reader.png);
    bool succeeded = reader.info && run_guarded(&reader, step, state);
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    return succeeded;
}

static bool copy_header(PngReader *reader, void *header) {
    *(ImageHeader *)header = reader->header;
    return true;
}

static bool read_header(Context *context, Bytes encoded, ImageHeader *header) {
    (void)context;
    return with_png(encoded, copy_header, header);
}

static void read_whole_image(PngReader *reader, void *pixels, size_t pixel_size) {
    int passes = png_set_interlace_handling(reader->png);
    png_read_update_info(reader->png, reader->info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < reader->header.height; y++)
            png_read_row(reader->png, (uint8_t *)pixels + y * reader->header.width * pixel_size,
                         NULL);
}

typedef struct {
    Decoding *decoding;
    uint32_t *texels; /* one row, or all of an interlaced image */
} TexelReading;

static bool is_plain_truecolor(const PngReader *reader) {
    int type = reader->header.has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB;
    return png_get_color_type(reader->png, reader->info) == type &&
           png_get_bit_depth(reader->png, reader->info) == 8;
}

static bool read_texels(PngReader *reader, void *state) {
    TexelReading *reading = state;
    Decoding *decoding = reading->decoding;
    uint32_t width = reader->header.width, height = reader->header.height;
    bool is_interlaced = png_get_interlace_type(reader->png, reader->info) != PNG_INTERLACE_NONE;
    if (!is_interlaced && is_plain_truecolor(reader)) {
        enum { CHUNK_HEADER = 8 }; /* of the first IDAT, which libpng has taken */
        Bytes chunks = {reader->unread.data - CHUNK_HEADER, reader->unread.size + CHUNK_HEADER};
        return png_decode_truecolor(decoding, reader->header, chunks);
    }

    png_set_expand(reader->png);
    png_set_scale_16(reader->png);
    png_set_gray_to_rgb(reader->png);
    png_set_add_alpha(reader->png, 0xFF, PNG_FILLER_AFTER);
    reading->texels =
        NEW(decoding->context, uint32_t, (size_t)width * (is_interlaced ? height : 1));
    if (!reading->texels)
        return false;
    if (is_interlaced) {
        read_whole_image(reader, reading->texels, sizeof(uint32_t));
        return decoding_take_image(decoding, width, height, reading->texels);
    }
    if (!decoding_start(decoding, width, height, 0))
        return false;
    for (uint32_t y = 0; y < height; y++) {
        png_read_row(reader->png, (uint8_t *)reading->texels, NULL);
        mip_builder_add_row(decoding->builder, reading->texels);
    }
    return true;
}

static bool decode(Decoding *decoding) {
    TexelReading reading = {decoding, NULL};
    bool succeeded = with_png(decoding->encoded, read_texels, &reading);
    memory_free(decoding->context, reading.texels);
    return succeeded;
}

const ImageDecoder PNG_DECODER = {read_header, decode};

static bool read_greys(PngReader *reader, void *values) {
    png_set_gamma(reader->png, PNG_GAMMA_LINEAR, PNG_GAMMA_LINEAR);
    png_set_expand_16(reader->png);
    png_set_strip_alpha(reader->png);
    png_set_rgb_to_gray(reader->png, PNG_ERROR_ACTION_NONE, -1, -1);
    png_set_swap(reader->png);
    read_whole_image(reader, values, sizeof(uint16_t));
    return true;
}

bool grey_image_from_png(Context *context, const char *name, Bytes encoded, GreyImage *image) {
    ImageHeader header;
    if (read_header(context, encoded, &header)) {
        if (!image_check_size(context, name, header))
            return false;
        uint16_t *values = NEW(context, uint16_t, (size_t)header.width * header.height);
        *image = (GreyImage){header.width, header.height, values};
        if (values && with_png(encoded, read_greys, values))
            return true;
    }
    return fail_at(context, ERROR_MALFORMED, (Place){.file = name},
                   "The image %s is damaged, or is not a PNG file. Save it as a greyscale PNG.",
                   name);
}
