/* Walks a batch's instances, past trivial rejection, and their runs in groups. */
#include "renderer/pipeline/geometry/group.h"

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
        if (!(run->kind == PRIMITIVE_TRIANGLE ? PER_ISA(project_triangles)(group)
              : run->kind == PRIMITIVE_LINE   ? PER_ISA(project_lines)(group)
                                              : PER_ISA(project_points)(group)))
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
