#include "renderer/pipeline/geometry/clipping.h"

const Vec4 CLIP_PLANES[PLANE_COUNT] = {
    {1, 0, 0, 1}, {-1, 0, 0, 1}, {0, 1, 0, 1}, {0, -1, 0, 1}, {0, 0, 1, 1}, {0, 0, -1, 1},
};

unsigned clip_outcode(Vec4 point) {
    unsigned outcode = 0;
    for (unsigned plane = 0; plane < PLANE_COUNT; plane++)
        outcode |= (unsigned)(vec4_dot(CLIP_PLANES[plane], point) < 0) << plane;
    return outcode;
}

bool clip_rejects_box(const Mat4 *clip_from_model, Box box) {
    if (box_is_empty(box))
        return true;
    Mat4 transposed = mat4_transpose(*clip_from_model);
    for (int i = 0; i < PLANE_COUNT; i++) {
        Vec4 plane = mat4_apply(&transposed, CLIP_PLANES[i]);
        Vec3 innermost = box_corner(box, (plane.x > 0) | (plane.y > 0) << 1 | (plane.z > 0) << 2);
        if (vec4_dot(plane, vec4_from_point(innermost)) < 0)
            return true;
    }
    return false;
}

/* Always measured from the inside, so that two polygons cut their common edge at the same point. */
static Vec4 crossing(Vec4 plane, Vec4 inside, Vec4 outside) {
    double from = vec4_dot(plane, inside), t = from / (from - vec4_dot(plane, outside));
    return (Vec4){inside.x + t * (outside.x - inside.x), inside.y + t * (outside.y - inside.y),
                  inside.z + t * (outside.z - inside.z), inside.w + t * (outside.w - inside.w)};
}

/* One step of Sutherland and Hodgman's method. */
static size_t clip_by_plane(Vec4 plane, const Vec4 *corners, size_t count, Vec4 *kept) {
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        Vec4 here = corners[i], next = corners[i + 1 < count ? i + 1 : 0];
        double here_distance = vec4_dot(plane, here), next_distance = vec4_dot(plane, next);
        if (here_distance >= 0)
            kept[kept_count++] = here;
        if (here_distance > 0 && next_distance < 0)
            kept[kept_count++] = crossing(plane, here, next);
        else if (here_distance < 0 && next_distance > 0)
            kept[kept_count++] = crossing(plane, next, here);
    }
    return kept_count < 3 ? 0 : kept_count;
}

size_t clip_polygon(const Vec4 planes[PLANE_COUNT], Vec4 *corners, size_t count, Vec4 *scratch) {
    for (int plane = 0; plane < PLANE_COUNT; plane += 2) {
        count = clip_by_plane(planes[plane], corners, count, scratch);
        count = clip_by_plane(planes[plane + 1], scratch, count, corners);
    }
    return count;
}

bool clip_line(const Vec4 planes[PLANE_COUNT], Vec4 ends[2]) {
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        bool is_first_in = vec4_dot(planes[plane], ends[0]) >= 0;
        bool is_second_in = vec4_dot(planes[plane], ends[1]) >= 0;
        if (!is_first_in && !is_second_in)
            return false;
        if (is_first_in != is_second_in)
            ends[is_first_in] = crossing(planes[plane], ends[!is_first_in], ends[is_first_in]);
    }
    return true;
}
