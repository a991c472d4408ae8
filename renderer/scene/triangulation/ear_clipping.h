/* Triangulates one flat outline, which may be concave, or touch itself where it bridges to a hole.
 */
#pragma once

#include "renderer/base/memory.h"

typedef struct {
    double x, y;
} Point2;

/* Twice the signed area: positive where a, b, c turn left. */
static inline double point2_turn(Point2 a, Point2 b, Point2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

typedef struct {
    uint32_t previous, next;
    bool is_clipped, is_queued;
} RingCorner;

typedef struct {
    Point2 min, max;
} Rectangle;

/* All zero at first. It keeps its arrays from one outline to the next. */
typedef struct {
    ARRAY(Point2) points; /* the outline: finite, counter-clockwise, and filled in by the caller */

    ARRAY(RingCorner) ring;
    ARRAY(uint32_t) queue;
    ARRAY(uint64_t) obstacles; /* a place on the Z-order curve above a corner's number */
    ARRAY(Rectangle) tree;     /* a binary heap of boxes around runs of obstacles */
    size_t leaf_count;
    size_t queue_first;
    uint64_t steps;
} EarClipper;

/* Writes three corner numbers for each of the `points.count - 2` triangles. */
bool ear_clipper_run(Context *context, EarClipper *clipper, uint32_t *triangles);
void ear_clipper_free(Context *context, EarClipper *clipper);
