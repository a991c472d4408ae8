/* The normals of polygons, and vertex normals for meshes that are to look smooth. */
#pragma once

#include "renderer/scene/mesh.h"

/* Stands for surface 0 of a format in which that is as smooth as any other. */
#define SMOOTH_SURFACE_ZERO UINT32_MAX

/* The polygon's normal in model space, as long as its area. It holds for concave and bent polygons,
 * and does not depend on the triangulation. */
Vec3 mesh_polygon_area_vector(const Mesh *mesh, uint32_t polygon);

/* Averages the faces around each position, and gives unit normals indexed by triangle corner.
 * Vertices at the same position count as one, so that an STL file's separate triangles are
 * smoothed. Where the mesh has surfaces, normals are shared within a surface only, and surface 0 is
 * flat. Faces more than `crease_angle` degrees apart never share one; 180 switches that off. */
bool mesh_smooth_normals(Context *context, const Mesh *mesh, double crease_angle,
                         Attribute *normals);
