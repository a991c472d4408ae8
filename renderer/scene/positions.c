#include "renderer/scene/positions.h"

/* Zero stays the origin while that costs at most six of a float's 24 bits. */
enum { MAX_DISTANCE_IN_SPREADS = 64 };

static void insert_sorted(double *values, size_t count, double value) {
    for (; count > 0 && values[count - 1] > value; count--)
        values[count] = values[count - 1];
    values[count] = value;
}

/* Medians and quartiles, so that a stray vertex misleads neither the middle nor the spread. */
static Vec3 choose_origin(const Vec3 *points, size_t count) {
    double axes[3][ORIGIN_SAMPLE_SIZE];
    size_t size = 0;
    for (size_t i = 0; i < count && size < ORIGIN_SAMPLE_SIZE; i++) {
        if (!vec3_is_finite(points[i]))
            continue;
        insert_sorted(axes[0], size, points[i].x);
        insert_sorted(axes[1], size, points[i].y);
        insert_sorted(axes[2], size++, points[i].z);
    }
    if (size == 0)
        return (Vec3){0};
    double spread = 0;
    for (int axis = 0; axis < 3; axis++)
        spread = fmax(spread, axes[axis][size * 3 / 4] - axes[axis][size / 4]);
    Vec3 median = {axes[0][size / 2], axes[1][size / 2], axes[2][size / 2]};
    return vec3_length(median) > MAX_DISTANCE_IN_SPREADS * spread ? median : (Vec3){0};
}

static bool append_offsets(Context *context, PositionList *list, const Vec3 *points, size_t count) {
    if (!array_reserve(context, &list->offsets, count))
        return false;
    Vec3 origin = list->origin;
    Offset *offsets = list->offsets.items;
    for (size_t i = 0, first = list->offsets.count; i < count; i++) {
        Vec3 offset = vec3_sub(points[i], origin);
        offsets[first + i] = (Offset){(float)offset.x, (float)offset.y, (float)offset.z};
    }
    list->offsets.count += count;
    return true;
}

static bool settle_origin(Context *context, PositionList *list) {
    list->origin = choose_origin(list->typed.items, list->typed.count);
    list->has_origin = true;
    return append_offsets(context, list, list->typed.items, list->typed.count);
}

bool positions_reserve(Context *context, PositionList *list, size_t extra) {
    size_t waiting = list->count - list->offsets.count;
    return array_reserve(context, &list->offsets, waiting + extra) &&
           (!list->keeps_exact || array_reserve(context, &list->typed, extra));
}

bool positions_append(Context *context, PositionList *list, const Vec3 *points, size_t count) {
    list->count += count;
    if (list->count >= NO_INDEX)
        return fail(context, ERROR_TOO_COMPLEX,
                    "A mesh has more than 4 billion vertices. Simplify it, or split it.");
    size_t sampled = 0;
    for (; !list->has_origin && sampled < count; sampled++) {
        list->finite_count += vec3_is_finite(points[sampled]);
        if (!array_push(context, &list->typed, points[sampled]) ||
            (list->finite_count == ORIGIN_SAMPLE_SIZE && !settle_origin(context, list)))
            return false;
    }
    if (sampled == count)
        return true;
    points += sampled;
    count -= sampled;
    if (list->keeps_exact) {
        if (!array_reserve(context, &list->typed, count))
            return false;
        memcpy(list->typed.items + list->typed.count, points, count * sizeof *points);
        list->typed.count += count;
    }
    return append_offsets(context, list, points, count);
}

bool positions_finish(Context *context, PositionList *list, Mesh *mesh) {
    if (!list->has_origin && !settle_origin(context, list))
        return false;
    mesh->vertex_count = (uint32_t)list->count;
    mesh->positions = packed_positions((const float *)list->offsets.items);
    mesh->origin = list->origin;
    mesh->exact_positions = list->keeps_exact ? list->typed.items : NULL;
    if (!list->keeps_exact)
        memory_free(context, list->typed.items);
    *list = (PositionList){.keeps_exact = list->keeps_exact};
    return true;
}
