/* Collects typed coordinates as a mesh's positions.
 *
 * Floats cannot tell apart the vertices of a small model that lies far from zero, so they hold
 * offsets from an origin, which is chosen from the first vertices. */
#pragma once

#include "renderer/scene/mesh.h"

enum { ORIGIN_SAMPLE_SIZE = 64 };

typedef struct {
    float x, y, z;
} Offset;

/* Start from `{.keeps_exact = options->exact}`. The floats do not depend on that choice. */
typedef struct {
    bool keeps_exact;
    size_t count;

    bool has_origin;
    Vec3 origin;
    ARRAY(Vec3) typed; /* all of them if they are kept, and otherwise until there is an origin */
    size_t finite_count;
    ARRAY(Offset) offsets;
} PositionList;

/* Saves growing, where the number of further vertices is known and can be trusted. */
bool positions_reserve(Context *context, PositionList *list, size_t extra);
/* Many at a time are faster. */
bool positions_append(Context *context, PositionList *list, const Vec3 *points, size_t count);

static inline bool positions_push(Context *context, PositionList *list, Vec3 point) {
    return positions_append(context, list, &point, 1);
}

/* Sets `vertex_count`, `positions`, `origin` and `exact_positions`, and uses up the list. */
bool positions_finish(Context *context, PositionList *list, Mesh *mesh);
