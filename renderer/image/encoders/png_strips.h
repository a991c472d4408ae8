/* A PNG's image data: rows filtered and deflated, in strips that threads can share out. */
#pragma once

#include "renderer/image/encode.h"

/* Writes one zlib stream in pieces. Its bytes do not depend on the number of threads. */
bool deflate_raster(Context *context, const Raster *raster, Sink *out);
