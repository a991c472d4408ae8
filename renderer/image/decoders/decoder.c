#include "renderer/image/decoders/decoder.h"

bool image_check_size(Context *context, const char *name, ImageHeader header) {
    if (MAX(header.width, header.height) <= context->limits.texture_side)
        return true;
    return fail(context, ERROR_TOO_COMPLEX,
                "The image %s is %u x %u pixels, past the limit of %llu a side. Scale it down, or "
                "raise the limit on textures.",
                name, header.width, header.height,
                (unsigned long long)context->limits.texture_side);
}

bool decoding_start(Decoding *decoding, uint32_t width, uint32_t height, unsigned halvings) {
    decoding->builder = mip_builder_start(decoding->context, width, height, decoding->kind,
                                          decoding->reduction - halvings);
    return decoding->builder != NULL;
}

bool decoding_take_image(Decoding *decoding, uint32_t width, uint32_t height,
                         const uint32_t *texels) {
    if (!decoding_start(decoding, width, height, 0))
        return false;
    for (size_t y = 0; y < height; y++)
        mip_builder_add_row(decoding->builder, texels + y * width);
    return true;
}
