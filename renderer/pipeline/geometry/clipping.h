/* Outcodes, trivial rejection and clipping, in OpenGL's homogeneous clip coordinates. */
#pragma once

#include "renderer/base/bytes.h"
#include "renderer/math/matrix.h"

/* Plane i is bit i of an outcode. */
enum { PLANE_LEFT, PLANE_RIGHT, PLANE_BOTTOM, PLANE_TOP, PLANE_NEAR, PLANE_FAR, PLANE_COUNT };

/* A point is inside when its dot product with each is not negative. */
extern const Vec4 CLIP_PLANES[PLANE_COUNT];

unsigned clip_outcode(Vec4 point);

/* Whether all of a box lies outside one plane. An empty box does. */
bool clip_rejects_box(const Mat4 *clip_from_model, Box box);

/* The room that clip_polygon needs: each plane adds at most half as many corners again, and a
 * concave polygon can be cut by all six. */
#define CLIP_CAPACITY(corner_count) (12 * (corner_count))

/* Clips in place and returns the corners left, which are none or at least three. `corners` and
 * `scratch` each hold CLIP_CAPACITY(count). */
size_t clip_polygon(const Vec4 planes[PLANE_COUNT], Vec4 *corners, size_t count, Vec4 *scratch);

/* Clips in place; false if nothing is left. */
bool clip_line(const Vec4 planes[PLANE_COUNT], Vec4 ends[2]);
