#pragma once

#include "renderer/base/bytes.h"

/* What drawing gives. Rows run from the top, with no padding. Planes not asked for are NULL. */
typedef struct {
    uint32_t width, height;
    uint32_t *color; /* sRGB with straight alpha, red in the low byte; 0 where nothing is */

    /* The data passes hold the surface at each pixel's centre. */
    float *depth;     /* linear, along the line of sight; 0 where nothing is */
    uint32_t *normal; /* in eye space, as (n + 1) / 2 in r, g and b; alpha is 255, or all is 0 */
    uint32_t *id;     /* the instance's number plus 1; 0 where nothing is */

    uint64_t covered_pixels; /* those that the model touches */
} Picture;
