/* How each pass of a picture is stored in a file. */
#pragma once

#include "protocol/options/options.h"
#include "renderer/image/encode.h"

/* A depth PNG's value v stands for near + (far - near) * v / 65535, and 0 for no surface. */
typedef struct {
    double near, far;
    char text[64]; /* "near,far" */
} DepthRange;

/* From the nearest of the near planes to the farthest of the far ones. */
DepthRange depth_range_of(const Camera *cameras, size_t count);

const char *pass_name(Pass pass);

/* The raster borrows from the picture and the range. Depths are converted where they lie, so that
 * the picture no longer holds them afterwards. */
Raster pass_raster(Picture *picture, Pass pass, const Options *options, const DepthRange *range);

/* The depths as a NumPy array of float32, of shape (height, width). */
bool depth_write_npy(Context *context, const Picture *picture, Sink *out);
