/* Cuts a mesh's polygons into triangles. */
#pragma once

#include "renderer/scene/mesh.h"

/* For mesh_finish, once the indices are checked: sets `triangles`, and rewrites the attributes'
 * indices by triangle corner. */
bool mesh_triangulate(Context *context, Mesh *mesh);
