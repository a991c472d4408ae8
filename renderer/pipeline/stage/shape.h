/* What drawing needs of a mesh beyond the mesh itself, whatever its material. */
#pragma once

#include "renderer/pipeline/draw.h"

/* A triangle's polygon, in local coordinates, so that a bent one is still shaded as one face. */
typedef struct {
    float normal[3], center[3];
} Facet;

typedef struct {
    const Mesh *mesh;
    float local_origin[3]; /* see mesh_local_origin */
    Attribute normals;     /* without values, faces are flat */
    const Facet *facets;   /* for each triangle of a flat mesh with larger polygons; or NULL */

    /* For the styles that show them: one edge for each polygon corner, and a triangle of its
     * polygon. */
    const uint32_t *edges, *edge_faces;
    /* For the points style; NULL if all are used. */
    const uint32_t *used_vertices;
    uint32_t used_count;
} Shape;

/* The shape borrows from the model's `derived`, until that mesh is prepared with another crease
 * angle. */
const Shape *shape_prepare(Context *context, const Model *model, const Mesh *mesh,
                           const DrawOptions *options);
