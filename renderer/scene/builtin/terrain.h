/* Surfaces z = f(x, y) over a grid, as triangles whose normals point towards +z. */
#pragma once

#include "renderer/scene/builtin/expression.h"
#include "renderer/scene/mesh.h"

/* Vertices go row by row from (first_x, first_y). Either axis may run downwards. */
typedef struct {
    uint32_t columns, rows; /* of vertices: at least 2 each, and MAX_TERRAIN_VERTICES in all */
    double first_x, last_x, first_y, last_y;
    bool exact; /* keep the positions in double precision too */
} TerrainGrid;

#define MAX_TERRAIN_VERTICES (UINT32_MAX / 6) /* so that its corners can be numbered */

/* Both fill and finish a zeroed mesh. */

/* Normals come from the gradient. A gap that has a limit, as sin(x) / x has at 0, is closed. */
bool terrain_from_expression(Context *context, const TerrainGrid *grid,
                             const Expression *expression, Mesh *mesh);
/* Each normal is the average of those of the triangles around the vertex. */
bool terrain_from_heights(Context *context, const TerrainGrid *grid, const double *heights,
                          Mesh *mesh);

/* Colours the vertices by height, with the colours evenly spaced from the lowest to the highest. */
bool terrain_paint(Context *context, Mesh *mesh, const Color *colors, size_t count);
