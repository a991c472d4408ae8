/* What `inspect` reports of a model. Drawing needs none of it. */
#pragma once

#include "renderer/scene/model.h"

/* Over all instances, in world space. */
typedef struct {
    uint64_t triangles, vertices, polygons, lines, points;
    Box bounds; /* of the used vertices */
    double area;
    /* Whether no edge is left open. Edges meet by position, within a mesh or between meshes. */
    bool is_closed;
    double volume; /* NAN unless it is closed, and its polygons agree on which side is out */
} Measures;

/* Warns of `non_planar_polygon`, `degenerate_polygon`, `inside_out` and `mixed_winding`. */
bool model_measure(Context *context, const Model *model, Measures *measures);
