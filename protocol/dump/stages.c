/* What enters and leaves each stage of the pipeline, over the whole model and not just one page. */
#include "protocol/dump/outline.h"

typedef struct {
    uint64_t objects, vertices, primitives; /* that trivial rejection lets through */
    uint64_t in_view;                       /* primitives of which clipping leaves something */
    uint64_t culled;                        /* among those */
} Counts;

static bool is_finite(Vec4 point) {
    return vec3_is_finite(vec4_xyz(point));
}

static void count_lines_and_points(const Object *object, Counts *counts) {
    const Mesh *mesh = object->instance->mesh;
    for (size_t line = 0; line < mesh->line_count; line++) {
        Vec4 ends[2] = {object_clip_position(object, mesh->lines[2 * line]),
                        object_clip_position(object, mesh->lines[2 * line + 1])};
        counts->in_view += is_finite(ends[0]) && is_finite(ends[1]) && clip_line(CLIP_PLANES, ends);
    }
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        Vec4 clip = object_clip_position(object, mesh_point_vertex(mesh, point));
        counts->in_view += is_finite(clip) && clip_outcode(clip) == 0;
    }
}

static bool count_object(Context *context, const Object *object, Outline *outline, Counts *counts) {
    const Mesh *mesh = object->instance->mesh;
    counts->objects++;
    counts->vertices += mesh->vertex_count;
    counts->primitives += (uint64_t)mesh->polygon_count + mesh->line_count + mesh->point_count;
    count_lines_and_points(object, counts);
    for (uint32_t polygon = 0; polygon < mesh->polygon_count; polygon++) {
        if (!outline_trace(context, object, polygon, outline))
            return false;
        counts->in_view += outline->corners.count > 0;
        counts->culled += outline->corners.count > 0 && outline->is_culled;
    }
    return true;
}

static bool count_model(Context *context, const Dump *dump, Counts *counts) {
    Outline outline = {0};
    for (size_t i = 0; i < dump->model->instances.count; i++) {
        Object object = object_of(dump, i);
        if (!object_is_rejected(&object) && !count_object(context, &object, &outline, counts))
            return false;
    }
    outline_release(context, &outline);
    return true;
}

typedef struct {
    const char *name, *unit;
    uint64_t in, out;
    const char *out_unit; /* NULL if it is the same */
} StageCount;

static void put_stage(JsonText *json, const char *prefix, const void *shared, size_t index) {
    const StageCount *stage = (const StageCount *)shared + index;
    json_put(json, prefix);
    json_put_string(json, "{\"name\":", stage->name);
    json_put_string(json, ",\"unit\":", stage->unit);
    json_put_integer(json, ",\"in\":", stage->in);
    json_put_integer(json, ",\"out\":", stage->out);
    if (stage->out_unit)
        json_put_string(json, ",\"out_unit\":", stage->out_unit);
    json_put(json, "}");
}

void dump_put_stages(JsonText *json, const Dump *dump) {
    Counts counts = {0};
    Picture picture;
    if (!count_model(json->context, dump, &counts) ||
        !stage_draw(json->context, dump->stage, dump->camera, &picture))
        return;
    uint64_t objects = dump->model->instances.count, drawn = counts.in_view - counts.culled;
    const StageCount stages[] = {
        {"modeling", "objects", objects, objects, NULL},
        {"trivial_rejection", "objects", objects, counts.objects, NULL},
        {"illumination", "vertices", counts.vertices, counts.vertices, NULL},
        {"viewing", "vertices", counts.vertices, counts.vertices, NULL},
        {"clipping", "primitives", counts.primitives, counts.in_view, NULL},
        {"projection", "primitives", counts.in_view, drawn, NULL},
        {"rasterization", "primitives", drawn, picture.covered_pixels, "pixels"},
    };
    picture_free(json->context, &picture);
    json_put_array(json, ",\n\"stages\":", COUNT_OF(stages), put_stage, stages);
}
