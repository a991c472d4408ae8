#include "renderer/image/raw_texture.h"

/* Such texels lack only a header to be a TGA file. */
bool raw_texture_create(Context *context, const char *name, uint32_t width, uint32_t height,
                        uint8_t **texels, Texture **texture) {
    enum { TRUE_COLOR = 2, TEXEL_BITS = 32, ALPHA_BITS = 8, TOP_ROW_FIRST = 0x20 };
    const uint8_t header[] = {[2] = TRUE_COLOR,
                              [12] = width,
                              [13] = width >> 8,
                              [14] = height,
                              [15] = height >> 8,
                              [16] = TEXEL_BITS,
                              [17] = ALPHA_BITS | TOP_ROW_FIRST};
    size_t size = sizeof header + (size_t)width * height * (TEXEL_BITS / 8);
    uint8_t *file = NEW_ZEROED(context, uint8_t, size);
    if (!file)
        return false;
    memcpy(file, header, sizeof header);
    *texels = file + sizeof header;
    return texture_open(context, name, (Bytes){file, size}, texture);
}
