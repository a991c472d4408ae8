/* A model made ready, and the cameras from which its views are drawn one after another. */
#pragma once

#include "server/worker/output/passes.h"

typedef struct {
    Context *context;
    const Options *options;
    Stage *stage;
    Camera *cameras;
    DepthRange depth_range; /* if there is a depth pass */
    Picture picture;        /* the view drawn last */
    double draw_ms;
} Shoot;

typedef struct {
    const char *ending, *content_type;
} FileKind;

/* For each ImageFormat. */
extern const FileKind IMAGE_KINDS[];

static inline Framing framing_of(const DrawOptions *draw) {
    return (Framing){draw->width, draw->height, draw->shadow || draw->grid};
}

bool shoot_prepare(Context *context, const Model *model, const Options *options, Shoot *shoot);
bool shoot_draw(Shoot *shoot, size_t view);

/* One pass of the view drawn last; see pass_raster. */
Raster shoot_raster(Shoot *shoot, Pass pass);
bool shoot_encode(const Shoot *shoot, Raster raster, ImageFormat format, Sink *out);
