/* Which of a mesh's vertices show, and the box around them. */
#pragma once

#include "renderer/scene/mesh.h"

/* For mesh_finish, once there are triangles: sets `is_used`, `bounds` and `clusters`. The bounds
 * are those of the floats, so that a picture is the same with and without exact positions. */
bool mesh_find_bounds(Context *context, Mesh *mesh);
