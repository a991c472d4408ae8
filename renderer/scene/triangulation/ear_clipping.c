/* An ear is a convex corner whose triangle holds no other corner, and cutting it off leaves a
 * smaller outline. Two things keep this from being quadratic. Only corners that are not convex can
 * be obstacles, and those are kept in a tree of boxes. And a cut changes only its two neighbours,
 * so only they are tried again. */
#include "renderer/scene/triangulation/ear_clipping.h"

#include <math.h>
#include <stdlib.h>

enum { LEAF_SIZE = 8, MAX_ROUNDS = 8, MAX_STEPS_PER_CORNER = 4000 };

#define EMPTY_RECTANGLE ((Rectangle){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})

typedef struct {
    Point2 corners[3];
    Rectangle box;
} Ear;

static Rectangle rectangle_join(Rectangle a, Rectangle b) {
    return (Rectangle){{MIN(a.min.x, b.min.x), MIN(a.min.y, b.min.y)},
                       {MAX(a.max.x, b.max.x), MAX(a.max.y, b.max.y)}};
}

static Rectangle rectangle_include(Rectangle box, Point2 point) {
    return rectangle_join(box, (Rectangle){point, point});
}

static Ear ear_at(const EarClipper *clipper, uint32_t corner) {
    const Point2 *points = clipper->points.items;
    RingCorner links = clipper->ring.items[corner];
    Ear ear = {{points[links.previous], points[corner], points[links.next]}, EMPTY_RECTANGLE};
    for (int i = 0; i < 3; i++)
        ear.box = rectangle_include(ear.box, ear.corners[i]);
    return ear;
}

static double turn_at(const EarClipper *clipper, uint32_t corner) {
    const Point2 *points = clipper->points.items;
    RingCorner links = clipper->ring.items[corner];
    return point2_turn(points[links.previous], points[corner], points[links.next]);
}

/* The position between `low` and `high` as 16 bits, with a zero between each two. */
static uint64_t spread_bits(double value, double low, double high) {
    uint64_t bits = high > low ? (uint64_t)((value - low) / (high - low) * 0xFFFF) : 0;
    bits = (bits | bits << 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
}

static int compare_obstacles(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void sort_obstacles(EarClipper *clipper) {
    uint64_t *obstacles = clipper->obstacles.items;
    Rectangle box = EMPTY_RECTANGLE;
    for (size_t i = 0; i < clipper->obstacles.count; i++)
        box = rectangle_include(box, clipper->points.items[obstacles[i]]);
    for (size_t i = 0; i < clipper->obstacles.count; i++) {
        Point2 point = clipper->points.items[obstacles[i]];
        obstacles[i] |= spread_bits(point.x, box.min.x, box.max.x) << 32 |
                        spread_bits(point.y, box.min.y, box.max.y) << 33;
    }
    qsort(obstacles, clipper->obstacles.count, sizeof *obstacles, compare_obstacles);
}

static bool index_obstacles(Context *context, EarClipper *clipper) {
    clipper->obstacles.count = 0;
    for (uint32_t corner = 0; corner < clipper->points.count; corner++)
        if (turn_at(clipper, corner) <= 0 && !array_push(context, &clipper->obstacles, corner))
            return false;
    if (clipper->obstacles.count > LEAF_SIZE)
        sort_obstacles(clipper);

    size_t leaf_count = 1;
    while (leaf_count * LEAF_SIZE < clipper->obstacles.count)
        leaf_count *= 2;
    if (!array_reserve(context, &clipper->tree, 2 * leaf_count))
        return false;
    clipper->leaf_count = leaf_count;
    Rectangle *tree = clipper->tree.items, *leaves = tree + leaf_count;
    for (size_t i = 0; i < leaf_count; i++)
        leaves[i] = EMPTY_RECTANGLE;
    for (size_t i = 0; i < clipper->obstacles.count; i++)
        leaves[i / LEAF_SIZE] = rectangle_include(
            leaves[i / LEAF_SIZE], clipper->points.items[(uint32_t)clipper->obstacles.items[i]]);
    for (size_t node = leaf_count - 1; node > 0; node--)
        tree[node] = rectangle_join(tree[2 * node], tree[2 * node + 1]);
    return true;
}

static bool ear_touches(const Ear *ear, Rectangle box) {
    if (box.min.x > ear->box.max.x || box.max.x < ear->box.min.x || box.min.y > ear->box.max.y ||
        box.max.y < ear->box.min.y)
        return false;
    for (int i = 0; i < 3; i++) {
        Point2 from = ear->corners[i], to = ear->corners[(i + 1) % 3];
        Point2 innermost = {to.y > from.y ? box.min.x : box.max.x,
                            to.x > from.x ? box.max.y : box.min.y};
        if (point2_turn(from, to, innermost) < 0)
            return false;
    }
    return true;
}

static bool corner_blocks(const EarClipper *clipper, uint32_t corner, const Ear *ear) {
    Point2 point = clipper->points.items[corner];
    if (clipper->ring.items[corner].is_clipped || !ear_touches(ear, (Rectangle){point, point}))
        return false;
    /* The ear's own corners are no obstacle, nor are their twins at the ends of a bridge. */
    for (int i = 0; i < 3; i++)
        if (point.x == ear->corners[i].x && point.y == ear->corners[i].y)
            return false;
    return true;
}

static bool node_blocks(EarClipper *clipper, size_t node, const Ear *ear) {
    clipper->steps++;
    if (!ear_touches(ear, clipper->tree.items[node]))
        return false;
    if (node < clipper->leaf_count)
        return node_blocks(clipper, 2 * node, ear) || node_blocks(clipper, 2 * node + 1, ear);
    size_t first = (node - clipper->leaf_count) * LEAF_SIZE;
    for (size_t i = first; i < MIN(first + LEAF_SIZE, clipper->obstacles.count); i++)
        if (corner_blocks(clipper, (uint32_t)clipper->obstacles.items[i], ear))
            return true;
    return false;
}

static bool is_ear(EarClipper *clipper, uint32_t corner) {
    double turn = turn_at(clipper, corner);
    if (turn < 0)
        return false;
    Ear ear = ear_at(clipper, corner);
    if (turn > 0)
        return !node_blocks(clipper, 1, &ear);
    /* A repeated corner or a spike goes at once. One on a straight edge waits for a triangle that
     * has an area, so that its colour and normal show. */
    Point2 a = ear.corners[0], b = ear.corners[1], c = ear.corners[2];
    return (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y) <= 0;
}

static void enqueue(EarClipper *clipper, uint32_t corner) {
    RingCorner *links = &clipper->ring.items[corner];
    if (links->is_queued || links->is_clipped)
        return;
    links->is_queued = true;
    size_t slot = (clipper->queue_first + clipper->queue.count++) % clipper->points.count;
    clipper->queue.items[slot] = corner;
}

static uint32_t dequeue(EarClipper *clipper) {
    uint32_t corner = clipper->queue.items[clipper->queue_first];
    clipper->queue_first = (clipper->queue_first + 1) % clipper->points.count;
    clipper->queue.count--;
    clipper->ring.items[corner].is_queued = false;
    return corner;
}

static void clip(EarClipper *clipper, uint32_t corner, uint32_t *triangle) {
    RingCorner *ring = clipper->ring.items;
    uint32_t previous = ring[corner].previous, next = ring[corner].next;
    triangle[0] = previous;
    triangle[1] = corner;
    triangle[2] = next;
    ring[corner].is_clipped = true;
    ring[previous].next = next;
    ring[next].previous = previous;
    enqueue(clipper, previous);
    enqueue(clipper, next);
}

bool ear_clipper_run(Context *context, EarClipper *clipper, uint32_t *triangles) {
    uint32_t count = (uint32_t)clipper->points.count, done = 0;
    clipper->queue.count = clipper->queue_first = clipper->steps = 0;
    if (!array_reserve(context, &clipper->ring, count) ||
        !array_reserve(context, &clipper->queue, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        clipper->ring.items[i] =
            (RingCorner){.previous = (i ? i : count) - 1, .next = i + 1 < count ? i + 1 : 0};
    if (!index_obstacles(context, clipper))
        return false;

    /* A simple outline is done in one round. One that crosses itself has no inside, and may run
     * out of ears; the last round then takes every corner. */
    for (int round = 1; done < count - 2; round++) {
        /* Every other corner comes first, which halves the outline and keeps the cuts short. */
        for (uint32_t parity = 0; parity < 2; parity++)
            for (uint32_t corner = parity; corner < count; corner += 2)
                enqueue(clipper, corner);
        while (clipper->queue.count && done < count - 2) {
            uint32_t corner = dequeue(clipper);
            if (round == MAX_ROUNDS || is_ear(clipper, corner))
                clip(clipper, corner, triangles + 3 * (size_t)done++);
            if (clipper->steps > (uint64_t)count * MAX_STEPS_PER_CORNER)
                return fail(context, ERROR_TOO_COMPLEX,
                            "A polygon is too tangled to be cut into triangles. Export the model "
                            "as triangles.");
        }
    }
    return true;
}

void ear_clipper_free(Context *context, EarClipper *clipper) {
    memory_free(context, clipper->points.items);
    memory_free(context, clipper->ring.items);
    memory_free(context, clipper->queue.items);
    memory_free(context, clipper->obstacles.items);
    memory_free(context, clipper->tree.items);
}
