#include <turbojpeg.h>

#include "renderer/image/encode.h"

/* Rendered edges are sharp, so that halving the chroma shows at any high quality. */
enum { FULL_CHROMA_QUALITY = 85 };

bool encode_jpeg(Context *context, const Raster *raster, unsigned quality, Sink *out) {
    int width = (int)raster->width, height = (int)raster->height;
    int chroma = quality >= FULL_CHROMA_QUALITY ? TJSAMP_444 : TJSAMP_420;
    unsigned long size = tjBufSize(width, height, chroma);
    uint8_t *jpeg = NEW(context, uint8_t, size);
    if (!jpeg)
        return false;
    tjhandle encoder = tjInitCompress();
    bool is_done =
        encoder && tjCompress2(encoder, raster->pixels, width, 0, height, TJPF_RGBX, &jpeg, &size,
                               chroma, (int)quality, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) == 0
            ? sink_write(context, out, jpeg, size)
            : fail(context, ERROR_INTERNAL, "Writing a JPEG failed: %s", tjGetErrorStr2(encoder));
    if (encoder)
        tjDestroy(encoder);
    memory_free(context, jpeg);
    return is_done;
}
