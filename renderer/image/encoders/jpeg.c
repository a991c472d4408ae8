#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include "renderer/image/encode.h"

/* Rendered edges are sharp, so that halving the chroma shows at any high quality. */
enum { FULL_CHROMA_QUALITY = 85, BUFFER_BYTES = 64 << 10 };

typedef struct {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf on_error;
    Context *context;
    Sink *out;
    uint8_t buffer[BUFFER_BYTES];
} JpegWriter;

static void leave(j_common_ptr jpeg) {
    longjmp(((JpegWriter *)jpeg)->on_error, 1);
}

static void start_buffer(j_compress_ptr jpeg) {
    jpeg->dest->next_output_byte = ((JpegWriter *)jpeg)->buffer;
    jpeg->dest->free_in_buffer = BUFFER_BYTES;
}

static void write_used_part(j_compress_ptr jpeg) {
    JpegWriter *writer = (JpegWriter *)jpeg;
    size_t size = BUFFER_BYTES - jpeg->dest->free_in_buffer;
    if (!sink_write(writer->context, writer->out, writer->buffer, size))
        leave((j_common_ptr)jpeg);
}

static boolean write_full_buffer(j_compress_ptr jpeg) {
    jpeg->dest->free_in_buffer = 0; /* libjpeg leaves it stale here */
    write_used_part(jpeg);
    start_buffer(jpeg);
    return TRUE;
}

static bool compress_rows(JpegWriter *writer, const Raster *raster, unsigned quality) {
    if (setjmp(writer->on_error))
        return fail(writer->context, ERROR_TOO_COMPLEX,
                    "The picture is too large for JPEG. Ask for less, or for PNG.");
    j_compress_ptr jpeg = &writer->jpeg;
    jpeg_create_compress(jpeg);
    jpeg->dest = &writer->destination;
    jpeg->image_width = raster->width;
    jpeg->image_height = raster->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, (int)quality, TRUE);
    if (quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    while (jpeg->next_scanline < raster->height) {
        JSAMPROW row = (JSAMPROW)raster->pixels + (size_t)jpeg->next_scanline * raster->width * 4;
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

bool encode_jpeg(Context *context, const Raster *raster, unsigned quality, Sink *out) {
    JpegWriter writer = {.destination = {.init_destination = start_buffer,
                                         .empty_output_buffer = write_full_buffer,
                                         .term_destination = write_used_part},
                         .context = context,
                         .out = out};
    writer.jpeg.err = jpeg_std_error(&writer.errors);
    writer.errors.error_exit = leave;
    bool is_done = compress_rows(&writer, raster, quality);
    jpeg_destroy_compress(&writer.jpeg);
    return is_done;
}
