/* Vectors in double precision, for everything but the inner loops of drawing. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} Vec3;

typedef struct {
    double x, y, z, w;
} Vec4;

/* Empty when min > max. */
typedef struct {
    Vec3 min, max;
} Box;

#define EMPTY_BOX ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline double radians_from_degrees(double degrees) {
    return degrees * (M_PI / 180);
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_scale(Vec3 v, double factor) {
    return (Vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(Vec3 v) {
    return sqrt(vec3_dot(v, v));
}

/* The zero vector stays as it is. */
static inline Vec3 vec3_normalize(Vec3 v) {
    double length = vec3_length(v);
    return length > 0 ? (Vec3){v.x / length, v.y / length, v.z / length} : v;
}

static inline Vec3 vec3_abs(Vec3 v) {
    return (Vec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

/* a + factor * b */
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, double factor) {
    return vec3_add(a, vec3_scale(b, factor));
}

static inline Vec3 vec3_from_floats(const float xyz[3]) {
    return (Vec3){xyz[0], xyz[1], xyz[2]};
}

static inline void vec3_to_floats(Vec3 v, float xyz[3]) {
    xyz[0] = (float)v.x;
    xyz[1] = (float)v.y;
    xyz[2] = (float)v.z;
}

static inline bool vec3_is_finite(Vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline Vec4 vec4_from_point(Vec3 point) {
    return (Vec4){point.x, point.y, point.z, 1};
}

static inline Vec3 vec4_xyz(Vec4 v) {
    return (Vec3){v.x, v.y, v.z};
}

static inline double vec4_dot(Vec4 a, Vec4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline bool box_is_empty(Box box) {
    return !(box.min.x <= box.max.x);
}

static inline Box box_include(Box box, Vec3 p) {
    return (Box){{fmin(box.min.x, p.x), fmin(box.min.y, p.y), fmin(box.min.z, p.z)},
                 {fmax(box.max.x, p.x), fmax(box.max.y, p.y), fmax(box.max.z, p.z)}};
}

static inline Vec3 box_center(Box box) {
    return vec3_scale(vec3_add(box.min, box.max), 0.5);
}

static inline Vec3 box_size(Box box) {
    return vec3_sub(box.max, box.min);
}

/* `index` from 0 to 7. */
static inline Vec3 box_corner(Box box, int index) {
    return (Vec3){index & 1 ? box.max.x : box.min.x, index & 2 ? box.max.y : box.min.y,
                  index & 4 ? box.max.z : box.min.z};
}
