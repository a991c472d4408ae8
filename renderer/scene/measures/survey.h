/* One pass over a mesh's polygons, which needs no memory however many there are. */
#pragma once

#include "renderer/math/matrix.h"
#include "renderer/scene/mesh.h"

/* Fingerprints of the edges that are left over once all that can pair off have done so. Those of
 * several meshes combine, and 0 means that none is left. */
typedef struct {
    uint64_t directed;   /* an edge cancels one that runs the other way */
    uint64_t undirected; /* an edge cancels any other between the same two positions */
} Rim;

typedef struct {
    uint32_t count;
    uint32_t first; /* a polygon's index */
} Tally;

typedef struct {
    double area;
    double volume; /* signed, of the cones from the middle of the region to each triangle */
    Rim rim;
    uint64_t single_faces; /* a fingerprint that is 0 if every triangle has a twin in its place */
    Tally degenerate, non_planar;
} Survey;

/* Measures in the mesh's own space, or with a `placement` in the space that this leads to. `region`
 * is a box in that space that holds the mesh. Positions that differ by about a billionth of its
 * size count as one, so surveys combine only if they share it. */
Survey mesh_survey(Context *context, const Mesh *mesh, const Mat4 *placement, Box region);

void survey_add(Survey *sum, const Survey *term);

/* Whether it has an open edge, or is only a sheet that was laid twice. */
bool survey_is_open(const Survey *survey);
/* The rest holds for closed surfaces. */
bool survey_is_wound_alike(const Survey *survey);
bool survey_is_inside_out(const Survey *survey);
