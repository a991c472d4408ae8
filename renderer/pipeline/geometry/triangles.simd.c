/* Transforms, lights if they have one colour, clips and projects triangles. */
#include "renderer/pipeline/geometry/group.h"

static bool clip_triangle(const Projector *projector, const Homogeneous corners[3], int lane,
                          uint32_t value) {
    Vec4 polygon[CLIP_CAPACITY(3)], scratch[CLIP_CAPACITY(3)];
    for (int i = 0; i < 3; i++)
        polygon[i] = lane_of(&corners[i], lane);
    int fan_size = (int)clip_polygon(GUARD_PLANES, polygon, 3, scratch) - 2;

    for (int done = 0; done < fan_size; done += LANES) {
        Homogeneous fan[3] = {0};
        for (int i = done; i < MIN(fan_size, done + LANES); i++) {
            set_lane(&fan[0], i - done, polygon[0]);
            set_lane(&fan[1], i - done, polygon[i + 1]);
            set_lane(&fan[2], i - done, polygon[i + 2]);
        }
        Ints lanes = LANE_INDICES < fan_size - done;
        Triples points[3];
        for (int i = 0; i < 3; i++)
            points[i] = divide_clipped(fan[i], &lanes);
        Pieces pieces = snap_triangles(projector, points, lanes);
        if (!append_pieces(projector, &pieces, value + (Words){0}, PRIMITIVE_TRIANGLE))
            return false;
    }
    return true;
}

/* A matte face is lit as if seen along the line of sight, so coplanar triangles come out alike. */
KERNEL_INLINE Words triangle_values(const Group *group, const Triples local[3]) {
    if (!group->has_plain_values || !group->run->is_lit)
        return unlit_values(group);
    const Transforms *transforms = group->transforms;
    Triples to_eye = towards_eye(&group->projector.frame->viewpoint,
                                 transform_point(transforms->view_from_local, local[0]));
    Triples normal = face_normal(group->shape, transforms, group->primitives, local, to_eye);
    const Material *material = &group->run->look->material;
    Triples color = PER_ISA(light_matte_face)(material, normal);
    return sample_from_color(color, glow_flags(triples_of_color(material->emission), color));
}

bool PER_ISA(project_triangles)(const Group *group) {
    Triples local[3], points[3];
    Homogeneous corners[3];
    Ints inside = group->lanes;
    UNROLLED for (int i = 0; i < 3; i++) {
        local[i] = fetch_corner(group->shape, PRIMITIVE_TRIANGLE, group->run->vertices,
                                group->primitives, i);
        corners[i] = to_screen(group->transforms, local[i]);
        points[i] = divide(corners[i], &inside);
    }
    Pieces pieces = snap_triangles(&group->projector, points, inside);
    drop_empty_specks(group->projector.frame, &pieces);
    Ints crossing = group->lanes & ~inside;
    unsigned to_clip =
        mask_bits(crossing) ? lanes_worth_clipping(&group->projector, corners, 3, crossing) : 0;
    if (!pieces.kept && !to_clip)
        return true;

    Words values = triangle_values(group, local);
    unsigned whole = pieces.kept;
    /* In the order of the lanes, since the later of two equally near pieces wins. */
    while (to_clip) {
        int lane = next_lane(&to_clip);
        pieces.kept = whole & ((1U << lane) - 1);
        whole &= ~pieces.kept;
        if (!append_pieces(&group->projector, &pieces, values, PRIMITIVE_TRIANGLE) ||
            !clip_triangle(&group->projector, corners, lane, values[lane]))
            return false;
    }
    pieces.kept = whole;
    return append_pieces(&group->projector, &pieces, values, PRIMITIVE_TRIANGLE);
}
