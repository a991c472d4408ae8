/* A fast lane for the PNG files that nearly all large textures are: 8-bit RGB or RGBA, not
 * interlaced. ISA-L inflates them, and the filters are undone a whole pixel at a time. */
#pragma once

#include "renderer/image/decoders/decoder.h"

/* libpng has read the header, and `chunks` starts at the first IDAT. */
bool png_decode_truecolor(Decoding *decoding, ImageHeader header, Bytes chunks);
