/* One drawing of a stage through one camera: all that the kernels are told. */
#pragma once

#include "renderer/pipeline/raster/tile.h"
#include "renderer/pipeline/stage/stage.h"

typedef struct Kernels Kernels;

/* Lighting happens in view space: eye space divided by `unit`, so that its numbers are near 1
 * whatever the model's size. */
typedef struct {
    Mat4 view_from_world;
    double unit;
    bool is_perspective;
} Viewpoint;

/* The nearness of each pixel, for ambient occlusion: 0 where nothing is, and negative where the
 * colour must stay exact. There are `margin` zeros around it. */
typedef struct {
    float *origin;
    /* Laid out alike, from 0 to 255. `veil` is how much translucent surfaces hide of a pixel. */
    uint8_t *veil, *far_hidden, *darkness;
    size_t stride;
    int margin;
} Relief;

typedef struct {
    Context *context;
    const Stage *stage;
    const Kernels *kernels;
    Picture *picture;
    bool is_data; /* it fills the picture's data passes, and not its colour */
    Relief relief;

    int samples;
    int cell_shift; /* a pixel is 2^this cells wide */
    const SamplePattern *pattern;
    int tiles_across, tiles_down;

    Viewpoint viewpoint;
    Mat4 clip_from_world;
    /* Screen space is homogeneous: x and y in units from the top left, and z as nearness. */
    Mat4 screen_from_world;
    double pixels_per_unit;          /* for a world unit, where clip w is 1 */
    double model_pixels;             /* about the model's diagonal on the screen */
    float depth_per_pixel[2];        /* a pixel's width of depth is [0] + [1] * nearness */
    float line_radius, point_radius; /* in units */
    float surface_setback; /* units by which slanted faces give way to the lines on them */
} Frame;

/* One instance's matrices in single precision. */
typedef struct {
    float screen_from_local[4][4];
    float view_from_local[3][4];
    float view_from_normal[3][4];
    bool is_mirrored;
} Transforms;

/* Fails if the picture has too many samples. */
bool frame_init(Frame *frame, Context *context, const Stage *stage, const Camera *camera,
                Picture *picture, int samples);

Viewpoint viewpoint_of(const Stage *stage, const Camera *camera);

/* Trivial rejection. */
bool frame_rejects(const Frame *frame, const Instance *instance);

Transforms instance_transforms(const Instance *instance, const Mat4 *screen_from_world,
                               const Viewpoint *viewpoint);

static inline int frame_units_per_pixel(const Frame *frame) {
    return UNITS_PER_CELL << frame->cell_shift;
}
