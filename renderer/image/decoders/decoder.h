/* What a texture asks of each kind of image file. */
#pragma once

#include "renderer/image/mipmaps.h"

typedef struct {
    uint32_t width, height;
    bool has_alpha;
} ImageHeader;

typedef struct {
    Context *context;
    Bytes encoded;
    TexelKind kind;
    unsigned reduction;
    MipBuilder *builder; /* the decoder starts it, and gives it every row */
} Decoding;

/* A false result with no error in the context means that the image is damaged, or for
 * `read_header` of another kind. */
typedef struct ImageDecoder {
    bool (*read_header)(Context *context, Bytes encoded, ImageHeader *header);
    bool (*decode)(Decoding *decoding);
} ImageDecoder;

extern const ImageDecoder PNG_DECODER, JPEG_DECODER, WEBP_DECODER, LEGACY_DECODER;

/* Fails past the limit on a texture's side. */
bool image_check_size(Context *context, const char *name, ImageHeader header);

/* `halvings` says how much of the reduction the decoder has made by itself. */
bool decoding_start(Decoding *decoding, uint32_t width, uint32_t height, unsigned halvings);
/* For a decoder that has the whole image at once. */
bool decoding_take_image(Decoding *decoding, uint32_t width, uint32_t height,
                         const uint32_t *texels);
