/* The geometry half of the pipeline, for one batch: trivial rejection, the transformation to the
 * screen, illumination of what has one colour, clipping and projection. */
#include "renderer/pipeline/geometry/clipping.h"
#include "renderer/pipeline/geometry/projection.h"
#include "renderer/shading/packed_color.h"
#include "renderer/shading/surface.h"

/* CLIP_PLANES in screen space, with the sides moved out to just inside the guard band. */
#define GUARD_LOW (GUARD_CENTER - GUARD_RADIUS + 64)
#define GUARD_HIGH (GUARD_CENTER + GUARD_RADIUS - 64)
static const Vec4 GUARD_PLANES[PLANE_COUNT] = {
    {1, 0, 0, -GUARD_LOW},  {-1, 0, 0, GUARD_HIGH}, {0, 1, 0, -GUARD_LOW},
    {0, -1, 0, GUARD_HIGH}, {0, 0, -1, 1},          {0, 0, 1, 0},
};

/* Strokes come forward by this many times their radius, to win over the surface that they lie on.
 */
static const float LINE_LIFT = 0.5F, POINT_LIFT = 1.5F;

/* LANES primitives of one run of one instance. */
typedef struct {
    Projector projector;
    const Shape *shape;
    const Transforms *transforms;
    const Run *run;
    bool has_plain_values;

    uint32_t primitives[LANES];
    Ints lanes; /* those before the run's end */
    Words ids;
} Group;

static Vec4 lane_of(const Homogeneous *corner, int lane) {
    return (Vec4){corner->x[lane], corner->y[lane], corner->z[lane], corner->w[lane]};
}

static void set_lane(Homogeneous *corner, int lane, Vec4 value) {
    corner->x[lane] = (float)value.x;
    corner->y[lane] = (float)value.y;
    corner->z[lane] = (float)value.z;
    corner->w[lane] = (float)value.w;
}

/* For corners that clipping has put on a plane, give or take their rounding. */
KERNEL_INLINE Triples divide_clipped(Homogeneous corner, Ints *is_inside) {
    corner.z = lanes_min(lanes_positive(corner.z), corner.w);
    return divide(corner, is_inside);
}

/* Those of `lanes` that are finite, and not wholly outside one plane. */
static unsigned lanes_worth_clipping(const Projector *projector, const Homogeneous *corners,
                                     int count, Ints lanes) {
    float margin = projector->frame->line_radius * 2 + UNITS_PER_CELL;
    float right = (float)(projector->right << STEP_SHIFT) + margin;
    float bottom = (float)(projector->bottom << STEP_SHIFT) + margin;
    Ints shared = ints_of(-1);
    for (int i = 0; i < count; i++) {
        Homogeneous c = corners[i];
        lanes &= lanes_abs(c.x) + lanes_abs(c.y) + lanes_abs(c.z) + lanes_abs(c.w) < INFINITY;
        shared &= ((c.x < -margin * c.w) & 1) | ((c.x > right * c.w) & 2) |
                  ((c.y < -margin * c.w) & 4) | ((c.y > bottom * c.w) & 8) | ((c.z > c.w) & 16) |
                  ((c.z < 0) & 32);
    }
    return mask_bits(lanes & (shared == 0));
}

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

/* What the samples of strokes, and of unlit faces, will hold. */
KERNEL_INLINE Words unlit_values(const Group *group) {
    if (!group->has_plain_values)
        return group->ids + 1;
    const Material *material = &group->run->look->material;
    Surface surface;
    surface_from_material(&surface, material);
    return sample_from_color(unlit_color(material, &surface), sample_flags(group->run));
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

static bool project_triangles(const Group *group) {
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
static bool project_lines(const Group *group) {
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
static bool project_points(const Group *group) {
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

/* `first` and `end` are ids within the instance, whose own start at `first_id`. */
static bool project_run(Group *group, uint32_t first_id, uint32_t first, uint32_t end) {
    const Run *run = group->run;
    /* With y running down, a front face is counter-clockwise unless its instance is mirrored. */
    Cull clockwise_side = group->transforms->is_mirrored ? CULL_FRONT : CULL_BACK;
    group->projector.keeps_clockwise = run->look->cull != clockwise_side;
    group->projector.keeps_counterclockwise =
        run->look->cull == CULL_NONE || run->look->cull == clockwise_side;
    group->has_plain_values = run->is_plain && !group->projector.frame->is_data;

    for (; first < end; first += LANES) {
        int count = (int)MIN(end - first, LANES);
        Words ids = first + (Words)ints_min(LANE_INDICES, ints_of(count - 1));
        *(Words *)group->primitives = ids + (run->first - run->first_id);
        group->ids = ids + first_id;
        group->lanes = LANE_INDICES < count;
        if (!(run->kind == PRIMITIVE_TRIANGLE ? project_triangles(group)
              : run->kind == PRIMITIVE_LINE   ? project_lines(group)
                                              : project_points(group)))
            return false;
    }
    return true;
}

static bool project_instance(const Projector *projector, size_t index) {
    const Frame *frame = projector->frame;
    const Batch *batch = projector->batch;
    const Instance *instance = &frame->stage->model->instances.items[index];
    Placement placement = frame->stage->placements[index];
    const Prop *prop = placement.prop;
    if (prop->id_count == 0 || frame_rejects(frame, instance))
        return true;

    Transforms transforms =
        instance_transforms(instance, &frame->screen_from_world, &frame->viewpoint);
    Group group = {.projector = *projector, .shape = prop->shape, .transforms = &transforms};
    uint32_t first = MAX(batch->first_id, placement.first_id) - placement.first_id;
    uint32_t end = MIN(batch->end_id - placement.first_id, prop->id_count);
    for (group.run = prop_find_run(prop, first); first < end; group.run++) {
        uint32_t run_end = MIN(end, group.run->first_id + group.run->count);
        if (group.run->look->is_translucent == batch->is_translucent &&
            !project_run(&group, placement.first_id, first, run_end))
            return false;
        first = run_end;
    }
    return true;
}

bool PER_ISA(project_batch)(const Frame *frame, Band band, Batch *batch) {
    const Stage *stage = frame->stage;
    int steps_per_pixel = frame_units_per_pixel(frame) >> STEP_SHIFT;
    Projector projector = {
        .frame = frame,
        .batch = batch,
        .first_row = band.first_row,
        .right = (int)frame->picture->width * steps_per_pixel - 1,
        .top = band.first_row * TILE_STEPS,
        .bottom = MIN((int)frame->picture->height * steps_per_pixel,
                      (band.first_row + band.row_count) * TILE_STEPS) -
                  1,
    };
    for (size_t i = stage_find_instance(stage, batch->first_id);
         i < stage->model->instances.count && stage->placements[i].first_id < batch->end_id; i++)
        if (!project_instance(&projector, i))
            return false;
    return true;
}
