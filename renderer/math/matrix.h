/* 4 x 4 matrices for column vectors. Name each TO_from_FROM, so that a wrong product looks wrong.
 */
#pragma once

#include "renderer/math/vector.h"

typedef struct {
    double m[4][4]; /* [row][column] */
} Mat4;

#define MAT4_IDENTITY ((Mat4){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}})

Mat4 mat4_mul(Mat4 a, Mat4 b);
Mat4 mat4_transpose(Mat4 a);
/* False if there is no finite inverse. */
bool mat4_invert(Mat4 a, Mat4 *inverse);
/* Of the upper left 3 x 3: negative for a mirror. */
double mat4_determinant3(Mat4 a);
/* The inverse transpose up to a positive factor, so normalise what it gives. It exists for a
 * flattening matrix too. */
Mat4 mat4_for_normals(Mat4 a);

/* The box around an affine image of a box. An empty one stays empty. */
Box mat4_apply_box(const Mat4 *a, Box box);

Mat4 mat4_translation(Vec3 offset);
Mat4 mat4_scaling(Vec3 factors);
/* By the right hand. Exact at multiples of 90 degrees. */
Mat4 mat4_rotation(Vec3 axis, double degrees);
/* The quaternion need not have unit length. */
Mat4 mat4_from_quaternion(Vec4 q);

static inline Vec4 mat4_row(const Mat4 *a, int row) {
    return (Vec4){a->m[row][0], a->m[row][1], a->m[row][2], a->m[row][3]};
}

static inline Vec4 mat4_apply(const Mat4 *a, Vec4 v) {
    return (Vec4){vec4_dot(mat4_row(a, 0), v), vec4_dot(mat4_row(a, 1), v),
                  vec4_dot(mat4_row(a, 2), v), vec4_dot(mat4_row(a, 3), v)};
}

/* For affine matrices. */
static inline Vec3 mat4_apply_point(const Mat4 *a, Vec3 point) {
    return vec4_xyz(mat4_apply(a, vec4_from_point(point)));
}

static inline Vec3 mat4_apply_direction(const Mat4 *a, Vec3 v) {
    return vec4_xyz(mat4_apply(a, (Vec4){v.x, v.y, v.z, 0}));
}
