#include <webp/decode.h>

#include "renderer/image/decoders/decoder.h"

static bool read_header(Context *context, Bytes encoded, ImageHeader *header) {
    (void)context;
    WebPBitstreamFeatures features;
    if (!bytes_start_with(encoded, "RIFF") ||
        WebPGetFeatures(encoded.data, encoded.size, &features) != VP8_STATUS_OK)
        return false;
    *header = (ImageHeader){features.width, features.height, features.has_alpha};
    return true;
}

static bool decode(Decoding *decoding) {
    Bytes encoded = decoding->encoded;
    ImageHeader header;
    if (!read_header(decoding->context, encoded, &header))
        return false;
    size_t count = (size_t)header.width * header.height;
    uint32_t *texels = NEW(decoding->context, uint32_t, count);
    bool succeeded = texels &&
                     WebPDecodeRGBAInto(encoded.data, encoded.size, (uint8_t *)texels,
                                        count * sizeof *texels, header.width * sizeof *texels) &&
                     decoding_take_image(decoding, header.width, header.height, texels);
    memory_free(decoding->context, texels);
    return succeeded;
}

const ImageDecoder WEBP_DECODER = {read_header, decode};
