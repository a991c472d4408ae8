/* The JSON answers about a model. Both end with the context's warnings. */
#pragma once

#include "protocol/options/options.h"

/* Streams the vertices in each coordinate space. */
bool dump_write(Context *context, const Model *model, const Camera *camera, const DrawOptions *draw,
                const DumpOptions *options, Sink *out);

/* Measures and checks the model, and writes its facts. `up` is the camera's. */
bool facts_write(Context *context, const Model *model, Vec3 up, Sink *out);
