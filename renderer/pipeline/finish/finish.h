/* What is done to the whole picture once its tiles are drawn: ambient occlusion, then the ground
 * and the background behind the model. */
#pragma once

#include "renderer/pipeline/frame.h"

enum { NEAR_TAPS = 12, FAR_TAPS = 24, MAX_TAP_PATTERNS = 16 };

/* A pixel near another, at which to look for something that hides its sky. */
typedef struct {
    ptrdiff_t offset; /* in the relief */
    float x, y, square_length;
    float per_square_range; /* 1 over the square of the distance at which it stops counting */
} Tap;

typedef struct {
    const Frame *frame;

    Tap near_taps[NEAR_TAPS], far_taps[MAX_TAP_PATTERNS][FAR_TAPS];
    int pattern_count; /* even */

    const Shadow *shadow; /* or NULL */
    bool has_ground;
    float grid_spacing; /* 0 for no grid */
    float grid_offset[2];
    /* Homogeneous; on the ground, 1 is the side of its square and 0 its centre. */
    float ground_from_pixel[3][4];
} Finish;

/* Gives the frame a relief if it is to have ambient occlusion. */
bool finish_prepare(Frame *frame);

/* `shadow` is NULL, or belongs to this camera's ground. Frees the relief. */
bool finish_picture(const Frame *frame, const Camera *camera, const Shadow *shadow);
