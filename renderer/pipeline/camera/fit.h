/* Measurements of a model in world space, from which the camera is fitted. */
#pragma once

#include "renderer/scene/model.h"

enum { MAX_REACH_DIRECTIONS = 14 };

/* For each direction d, the greatest d . (p - origin) over the used vertices p. */
bool model_reach(Context *context, const Model *model, Vec3 origin, const Vec3 *directions,
                 size_t count, double *reach);

/* The unit normal on the front side of a model with no thickness, else zero. Where its polygons
 * do not tell which side that is, the one towards `preferred` is taken. */
bool model_flat_side(Context *context, const Model *model, Vec3 preferred, Vec3 *normal);

/* Kernels subtract this from a mesh's floats first, so that one far from zero keeps its precision.
 * It is zero for most meshes, so that neighbours round their common vertices alike. */
Vec3 mesh_local_origin(const Mesh *mesh);
/* "Local" coordinates are the floats less mesh_local_origin. */
Mat4 instance_world_from_local(const Instance *instance);
