/* Transforms, clips and projects lines and points, and gives them their width. */
#include "renderer/pipeline/geometry/group.h"

/* Strokes come forward by this many times their radius, to win over the surface that they lie on.
 */
static const float LINE_LIFT = 0.5F, POINT_LIFT = 1.5F;

/* The lanes whose edges belong to a polygon that is not culled. The determinant of the corners'
 * x, y and w tells the facing even of one that reaches behind the eye. */
static Ints edges_kept(const Group *group) {
    const Projector *projector = &group->projector;
    if (!group->run->faces || (projector->keeps_clockwise && projector->keeps_counterclockwise))
        return group->lanes;
    uint32_t faces[LANES];
    for (int lane = 0; lane < LANES; lane++)
        faces[lane] = group->run->faces[group->primitives[lane]];
    Triples rows[3];
    for (int i = 0; i < 3; i++) {
        Triples local =
            fetch_corner(group->shape, PRIMITIVE_TRIANGLE, group->shape->mesh->triangles, faces, i);
        Homogeneous corner = to_screen(group->transforms, local);
        rows[i] = (Triples){{corner.x, corner.y, corner.w}};
    }
    Floats turn = triples_dot(
        rows[0], triples_cross(triples_sub(rows[1], rows[0]), triples_sub(rows[2], rows[0])));
    return group->lanes & (projector->keeps_clockwise ? turn > 0 : turn < 0);
}

KERNEL_INLINE Floats lifted(const Frame *frame, Floats nearness, float units) {
    float pixels = units / (float)frame_units_per_pixel(frame);
    return nearness + (frame->depth_per_pixel[0] + frame->depth_per_pixel[1] * nearness) * pixels;
}

/* Cuts the lines that leave the guard band or the depth range; returns the lanes that are left. */
static Ints clip_lines(const Group *group, Homogeneous ends[2], Triples points[2]) {
    Ints lanes = edges_kept(group), inside = lanes;
    for (int i = 0; i < 2; i++)
        points[i] = divide(ends[i], &inside);
    if (!mask_bits(lanes & ~inside))
        return inside;
    for (unsigned to_clip = lanes_worth_clipping(&group->projector, ends, 2, lanes & ~inside);
         to_clip;) {
        int lane = next_lane(&to_clip);
        Vec4 line[2] = {lane_of(&ends[0], lane), lane_of(&ends[1], lane)};
        inside[lane] = -(int)clip_line(GUARD_PLANES, line);
        set_lane(&ends[0], lane, line[0]);
        set_lane(&ends[1], lane, line[1]);
    }
    for (int i = 0; i < 2; i++)
        points[i] = divide_clipped(ends[i], &inside);
    return inside;
}

/* A line is a rectangle that reaches its radius past each end, so that polylines join. */
bool PER_ISA(project_lines)(const Group *group) {
    Homogeneous ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] =
            to_screen(group->transforms, fetch_corner(group->shape, PRIMITIVE_LINE,
                                                      group->run->vertices, group->primitives, i));
    Triples points[2];
    Ints lanes = clip_lines(group, ends, points);
    if (!mask_bits(lanes))
        return true;

    Projector both_sides = group->projector;
    both_sides.keeps_clockwise = both_sides.keeps_counterclockwise = true;
    const Frame *frame = both_sides.frame;
    Triples along = {{points[1].x - points[0].x, points[1].y - points[0].y, floats_of(0)}};
    along = triples_scale(triples_normalize_or(along, triples_of(1, 0, 0)),
                          floats_of(frame->line_radius));
    Triples aside = {{-along.y, along.x, floats_of(0)}};
    Triples start = triples_sub(points[0], along), end = triples_add(points[1], along);
    start.z = lifted(frame, start.z, LINE_LIFT * frame->line_radius);
    end.z = lifted(frame, end.z, LINE_LIFT * frame->line_radius);
    Triples strip[4] = {triples_add(start, aside), triples_sub(start, aside),
                        triples_add(end, aside), triples_sub(end, aside)};
    Pieces halves[2] = {snap_triangles(&both_sides, strip, lanes),
                        snap_triangles(&both_sides, strip + 1, lanes)};

    /* Line by line, so that their order does not depend on the number of lanes. */
    Batch *batch = both_sides.batch;
    size_t first = batch->pieces.count;
    Words values = unlit_values(group);
    if (!append_pieces(&both_sides, &halves[0], values, PRIMITIVE_LINE) ||
        !append_pieces(&both_sides, &halves[1], values, PRIMITIVE_LINE))
        return false;
    Piece apart[2 * LANES], *next = batch->pieces.items + first;
    memcpy(apart, next, (batch->pieces.count - first) * sizeof *apart);
    const Piece *from[2] = {apart, apart + __builtin_popcount(halves[0].kept)};
    for (int i = 0; i < 2 * LANES; i++)
        if (halves[i % 2].kept >> i / 2 & 1)
            *next++ = *from[i % 2]++;
    return true;
}

/* The centre is rounded down and to the left, as a dump's pixel is, so that a point one pixel wide
 * covers exactly that pixel's centre. */
bool PER_ISA(project_points)(const Group *group) {
    const Frame *frame = group->projector.frame;
    Triples local =
        fetch_corner(group->shape, PRIMITIVE_POINT, group->run->vertices, group->primitives, 0);
    Ints lanes = group->lanes;
    Triples point = divide(to_screen(group->transforms, local), &lanes);
    Ints x = lanes_floor(point.x) & lanes, y = ~lanes_floor(-point.y) & lanes;
    int radius = (int)frame->point_radius;
    Floats z = lifted(frame, point.z, POINT_LIFT * frame->point_radius);
    Pieces pieces = {
        .x = {x, x - radius + 1, x + radius}, .y = {y, y - radius + 1, y + radius}, .z = {z, z, z}};
    locate_pieces(&group->projector, &pieces, lanes);
    return !pieces.kept ||
           append_pieces(&group->projector, &pieces, unlit_values(group), PRIMITIVE_POINT);
}
