#include "protocol/dump/outline.h"

/* Positive if the corners run counter-clockwise in the picture. With x, y and w taken as a vector
 * this needs no divide, and so holds for a polygon that reaches behind the eye. */
static double winding(const Vec4 *corners, size_t count) {
    Vec3 pivot = {corners[0].x, corners[0].y, corners[0].w}, spoke = {0}, normal = {0};
    for (size_t i = 1; i < count; i++) {
        Vec3 next = vec3_sub((Vec3){corners[i].x, corners[i].y, corners[i].w}, pivot);
        normal = vec3_add(normal, vec3_cross(spoke, next));
        spoke = next;
    }
    return vec3_dot(pivot, normal);
}

bool outline_trace(Context *context, const Object *object, uint32_t polygon, Outline *outline) {
    const Mesh *mesh = object->instance->mesh;
    size_t start = mesh_polygon_start(mesh, polygon);
    size_t count = mesh_polygon_start(mesh, polygon + 1) - start;
    outline->corners.count = 0;
    if (!array_reserve(context, &outline->corners, 2 * CLIP_CAPACITY(count)))
        return false;
    Vec4 *corners = outline->corners.items, *scratch = corners + CLIP_CAPACITY(count);
    unsigned outside_any = 0, outside_all = ~0U;
    for (size_t i = 0; i < count; i++) {
        corners[i] = object_clip_position(object, mesh_polygon_vertex(mesh, start + i));
        unsigned outcode = clip_outcode(corners[i]);
        outside_any |= outcode;
        outside_all &= outcode;
    }

    double turn = winding(corners, count);
    outline->faces_front = object->is_mirrored ? turn < 0 : turn > 0;
    outline->is_culled = stage_cull(object->dump->stage, object->index, polygon) ==
                         (outline->faces_front ? CULL_FRONT : CULL_BACK);
    if (isfinite(turn) && !outside_all)
        outline->corners.count =
            outside_any ? clip_polygon(CLIP_PLANES, corners, count, scratch) : count;
    return true;
}
