#include "renderer/pipeline/stage/texturing.h"

#include <stdlib.h>

#include "renderer/base/parallel.h"

/* Reducing a small texture saves nothing, and a palette would bleed. */
enum { SAMPLED_TRIANGLES = 256, SMALLEST_REDUCED_SIDE = 512 };

/* The estimate is for the nearest corner of a box, seen face on, which few texels are. */
static const double TOLERANCE = 0.75;

typedef struct {
    double uv_length, area;
} Patch;

static int by_uv_length(const void *a, const void *b) {
    double first = ((const Patch *)a)->uv_length, second = ((const Patch *)b)->uv_length;
    return (first > second) - (first < second);
}

static Patch measure_patch(const Mesh *mesh, const Attribute *uvs, uint32_t triangle) {
    Vec3 points[3], mapped[3] = {0};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t corner = 3 * triangle + i, index = mesh_attribute_index(mesh, uvs, corner);
        points[i] = mesh_position(mesh, mesh_triangle_vertex(mesh, corner));
        if (index != NO_INDEX)
            mapped[i] =
                (Vec3){uvs->values[2 * (size_t)index], uvs->values[2 * (size_t)index + 1], 0};
    }
    double area =
        vec3_length(vec3_cross(vec3_sub(points[1], points[0]), vec3_sub(points[2], points[0])));
    double uv_area =
        vec3_length(vec3_cross(vec3_sub(mapped[1], mapped[0]), vec3_sub(mapped[2], mapped[0])));
    return area > 0 && area < INFINITY && uv_area > 0 ? (Patch){sqrt(area / uv_area), area}
                                                      : (Patch){0};
}

/* Triangles that take all their colour from one texel have no area here, and no say. */
static double median_uv_length(const Patch *patches, size_t count) {
    double total = 0, below = 0;
    for (size_t i = 0; i < count; i++)
        total += patches[i].area;
    for (size_t i = 0; i < count; i++) {
        below += patches[i].area;
        if (below > total / 2)
            return patches[i].uv_length;
    }
    return 0;
}

float run_uv_length(const Mesh *mesh, const Run *run, int set) {
    if (run->kind != PRIMITIVE_TRIANGLE || !mesh->uvs[set].values)
        return INFINITY;
    Patch patches[SAMPLED_TRIANGLES];
    size_t count = MIN(run->count, SAMPLED_TRIANGLES);
    for (size_t i = 0; i < count; i++)
        patches[i] =
            measure_patch(mesh, &mesh->uvs[set], run->first + (uint32_t)(i * run->count / count));
    qsort(patches, count, sizeof *patches, by_uv_length);
    return (float)median_uv_length(patches, count);
}

/* The most pixels that a local unit of this instance can span. */
static double pixels_per_local_unit(const Frame *frame, const Instance *instance) {
    const Mat4 *world_from_model = &instance->world_from_model;
    Mat4 columns = mat4_transpose(*world_from_model);
    double scale = 0;
    for (int axis = 0; axis < 3; axis++)
        scale = fmax(scale, vec3_length(vec4_xyz(mat4_row(&columns, axis))));
    Box box = mat4_apply_box(world_from_model, instance->mesh->bounds);
    Vec4 w_row = mat4_row(&frame->clip_from_world, 3);
    double least_w = vec4_dot(w_row, vec4_from_point(box_center(box))) -
                     vec3_dot(vec3_abs(vec4_xyz(w_row)), box_size(box)) / 2;
    return least_w > 0 ? scale * frame->pixels_per_unit / least_w : INFINITY;
}

static void note_needs(const Run *run, double pixels_per_unit) {
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        TextureUse *use = run->look->textures[kind];
        if (!use)
            continue;
        const TextureMap *map = &run->look->material.maps[kind];
        const float(*m)[3] = map->transform;
        double repeats =
            map->has_transform ? fminf(hypotf(m[0][0], m[0][1]), hypotf(m[1][0], m[1][1])) : 1;
        double pixels = TOLERANCE * run->uv_lengths[map->uv_set != 0] * pixels_per_unit / repeats;
        use->pixels_per_repeat =
            fmax(use->pixels_per_repeat, isnan(pixels) ? INFINITY : fmax(pixels, 1));
    }
}

static void decode_texture(void *shared, size_t index, unsigned thread) {
    (void)thread;
    const Frame *frame = shared;
    TextureUse *use = frame->stage->textures.items[index];
    const Texture *texture = use->texture;
    double needed = fmax(use->pixels_per_repeat, SMALLEST_REDUCED_SIDE);
    unsigned reduction = 0;
    while (reduction < MAX_TEXTURE_REDUCTION &&
           MIN(texture->width, texture->height) >> (reduction + 1) >= needed)
        reduction++;
    for (TexelKind kind = 0; kind < TEXEL_KIND_COUNT; kind++) {
        use->mipmaps[kind] = NULL;
        if (use->is_wanted[kind] && use->pixels_per_repeat > 0)
            texture_decode(frame->context, use->texture, kind, reduction, &use->mipmaps[kind]);
    }
}

static int by_falling_size(const void *a, const void *b) {
    size_t first = (*(TextureUse *const *)a)->texture->encoded.size;
    size_t second = (*(TextureUse *const *)b)->texture->encoded.size;
    return (first < second) - (first > second);
}

bool load_textures(const Frame *frame) {
    const Stage *stage = frame->stage;
    if (stage->textures.count == 0)
        return true;
    for (size_t i = 0; i < stage->textures.count; i++)
        stage->textures.items[i]->pixels_per_repeat = 0;
    for (size_t i = 0; i < stage->model->instances.count; i++) {
        const Instance *instance = &stage->model->instances.items[i];
        if (frame_rejects(frame, instance))
            continue;
        double pixels_per_unit = pixels_per_local_unit(frame, instance);
        const Prop *prop = stage->placements[i].prop;
        for (size_t run = 0; run < prop->runs.count; run++)
            note_needs(&prop->runs.items[run], pixels_per_unit);
    }
    /* The slowest starts first, so that the threads end together. */
    qsort(stage->textures.items, stage->textures.count, sizeof(TextureUse *), by_falling_size);
    return parallel_for(frame->context, stage->textures.count, decode_texture, (void *)frame);
}
