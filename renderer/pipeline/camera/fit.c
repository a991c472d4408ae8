#include "renderer/pipeline/camera/fit.h"

#include "renderer/base/parallel.h"
#include "renderer/pipeline/kernels.h"

enum { CLUSTERS_PER_TASK = 1024, FIRST_LOOK_STEP = 61, PLANE_SAMPLES = 192 };

/* Thinner than this, against its size, a model counts as flat. */
static const double FLATNESS = 2e-5;

Vec3 mesh_local_origin(const Mesh *mesh) {
    Vec3 center = vec3_sub(box_center(mesh->bounds), mesh->origin), size = box_size(mesh->bounds);
    if (!(vec3_dot(center, center) > 16 * vec3_dot(size, size)))
        return (Vec3){0};
    return (Vec3){(float)center.x, (float)center.y, (float)center.z};
}

Mat4 instance_world_from_local(const Instance *instance) {
    Vec3 offset = vec3_add(instance->mesh->origin, mesh_local_origin(instance->mesh));
    Vec3 moved = mat4_apply_point(&instance->world_from_model, offset);
    Mat4 world_from_local = instance->world_from_model;
    world_from_local.m[0][3] = moved.x;
    world_from_local.m[1][3] = moved.y;
    world_from_local.m[2][3] = moved.z;
    return world_from_local;
}

/* One instance's vertices, measured along directions in its local space. */
typedef struct {
    const Kernels *kernels;
    const Mesh *mesh;
    uint32_t cluster_count;
    float directions[MAX_REACH_DIRECTIONS][3];
    size_t count;
    float reach[MAX_THREADS][MAX_REACH_DIRECTIONS];
} Survey;

static void survey_clusters(void *shared, size_t task, unsigned thread) {
    Survey *survey = shared;
    uint32_t first = (uint32_t)task * CLUSTERS_PER_TASK;
    ClusterRange range = {first, MIN(CLUSTERS_PER_TASK, survey->cluster_count - first), 1};
    survey->kernels->measure_reach(survey->mesh, range, survey->directions, survey->count,
                                   survey->reach[thread]);
}

/* A first look at a few clusters rules out most of the others. */
static bool survey_mesh(Context *context, Survey *survey) {
    survey->cluster_count = (uint32_t)howmany((size_t)survey->mesh->vertex_count, CLUSTER_VERTICES);
    ClusterRange few = {0, survey->cluster_count / FIRST_LOOK_STEP, FIRST_LOOK_STEP};
    if (few.count > 0)
        survey->kernels->measure_reach(survey->mesh, few, survey->directions, survey->count,
                                       survey->reach[0]);
    for (unsigned thread = 1; thread < MAX_THREADS; thread++)
        memcpy(survey->reach[thread], survey->reach[0], sizeof survey->reach[0]);
    return parallel_for(context, howmany(survey->cluster_count, CLUSTERS_PER_TASK), survey_clusters,
                        survey);
}

static bool box_can_extend(const Instance *instance, Vec3 origin, const Vec3 *directions,
                           size_t count, const double *reach) {
    Box box = mat4_apply_box(&instance->world_from_model, instance->mesh->bounds);
    Vec3 center = vec3_sub(box_center(box), origin), half = vec3_scale(box_size(box), 0.5);
    for (size_t i = 0; i < count; i++)
        if (vec3_dot(directions[i], center) + vec3_dot(vec3_abs(directions[i]), half) > reach[i])
            return true;
    return false;
}

static bool extend_reach(Context *context, const Instance *instance, Vec3 origin,
                         const Vec3 *directions, size_t count, double *reach) {
    Survey survey = {.kernels = kernels_for(ISA_BEST), .mesh = instance->mesh, .count = count};
    Mat4 world_from_local = instance_world_from_local(instance);
    Mat4 transposed = mat4_transpose(world_from_local);
    double lengths[MAX_REACH_DIRECTIONS];
    for (size_t i = 0; i < count; i++) {
        Vec3 local = mat4_apply_direction(&transposed, directions[i]);
        lengths[i] = vec3_length(local);
        vec3_to_floats(vec3_normalize(local), survey.directions[i]);
        survey.reach[0][i] = -INFINITY;
    }
    if (!survey_mesh(context, &survey))
        return false;
    Vec3 offset = vec3_sub(mat4_apply_point(&world_from_local, (Vec3){0}), origin);
    for (size_t i = 0; i < count; i++)
        for (unsigned thread = 0; thread < MAX_THREADS; thread++)
            reach[i] = fmax(reach[i],
                            survey.reach[thread][i] * lengths[i] + vec3_dot(directions[i], offset));
    return true;
}

bool model_reach(Context *context, const Model *model, Vec3 origin, const Vec3 *directions,
                 size_t count, double *reach) {
    for (size_t i = 0; i < count; i++)
        reach[i] = -INFINITY;
    /* From both ends inwards: in a row or a grid, the outermost then rule out most others. */
    size_t total = model->instances.count;
    for (size_t i = 0; i < total; i++) {
        const Instance *instance = &model->instances.items[i % 2 ? total - 1 - i / 2 : i / 2];
        if (box_can_extend(instance, origin, directions, count, reach) &&
            !extend_reach(context, instance, origin, directions, count, reach))
            return false;
    }
    return true;
}

static Vec3 world_position(const Instance *instance, uint32_t vertex) {
    /* Not mesh_position: a dump has exact positions and a picture does not, yet they must agree. */
    float xyz[3];
    memcpy(xyz, position_address(instance->mesh->positions, vertex), sizeof xyz);
    return mat4_apply_point(&instance->world_from_model,
                            vec3_add(instance->mesh->origin, vec3_from_floats(xyz)));
}

/* Spreads samples over `count` things without falling in step with a grid. */
static size_t scattered(size_t sample, size_t count) {
    return count <= PLANE_SAMPLES ? sample % count
                                  : (size_t)(fmod(sample * 0.6180339887, 1) * count);
}

static size_t sample_vertices(const Model *model, Vec3 *points) {
    size_t count = 0, instances = model->instances.count;
    for (size_t sample = 0; sample < PLANE_SAMPLES; sample++) {
        const Instance *instance = &model->instances.items[scattered(sample, instances)];
        const Mesh *mesh = instance->mesh;
        if (mesh->vertex_count == 0)
            continue;
        uint32_t vertex = (uint32_t)scattered(sample / instances, mesh->vertex_count);
        if (!mesh->is_used || mesh->is_used[vertex])
            points[count++] = world_position(instance, vertex);
    }
    return count;
}

/* The normal of the widest triangle among the points, or zero if they lie on a line. */
static Vec3 plane_through(const Vec3 *points, size_t count, double size) {
    Vec3 along = {0}, normal = {0};
    for (size_t i = 1; i < count; i++)
        if (vec3_length(vec3_sub(points[i], points[0])) > vec3_length(along))
            along = vec3_sub(points[i], points[0]);
    for (size_t i = 1; i < count; i++) {
        Vec3 candidate = vec3_cross(vec3_normalize(along), vec3_sub(points[i], points[0]));
        if (vec3_length(candidate) > vec3_length(normal))
            normal = candidate;
    }
    return vec3_length(normal) > FLATNESS * size ? vec3_normalize(normal) : (Vec3){0};
}

/* Positive if the polygons mostly face along `normal`. Unlit drawings have no winding to go by. */
static double facing_vote(const Model *model, Vec3 normal) {
    double vote = 0, total = 0;
    size_t instances = model->instances.count;
    for (size_t sample = 0; sample < PLANE_SAMPLES; sample++) {
        const Instance *instance = &model->instances.items[scattered(sample, instances)];
        const Mesh *mesh = instance->mesh;
        const Material *material = instance->material ? instance->material : mesh->material;
        if (mesh->triangle_count == 0 ||
            (material && material->kind == MATERIAL_UNLIT && !material->is_single_sided))
            continue;
        uint32_t corner = 3 * (uint32_t)scattered(sample / instances, mesh->triangle_count);
        Vec3 a = world_position(instance, mesh_triangle_vertex(mesh, corner));
        Vec3 b = world_position(instance, mesh_triangle_vertex(mesh, corner + 1));
        Vec3 c = world_position(instance, mesh_triangle_vertex(mesh, corner + 2));
        double area = vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), normal);
        if (isfinite(area)) {
            vote += mat4_determinant3(instance->world_from_model) < 0 ? -area : area;
            total += fabs(area);
        }
    }
    return fabs(vote) > 0.2 * total ? vote : 0;
}

bool model_flat_side(Context *context, const Model *model, Vec3 preferred, Vec3 *normal) {
    *normal = (Vec3){0};
    Box box = model_box(model);
    if (box_is_empty(box))
        return true;
    Vec3 extent = box_size(box), points[PLANE_SAMPLES];
    double size = vec3_length(extent), thin = FLATNESS * size;
    size_t count = sample_vertices(model, points);
    Vec3 candidate = extent.z <= thin   ? (Vec3){0, 0, 1}
                     : extent.y <= thin ? (Vec3){0, 1, 0}
                     : extent.x <= thin ? (Vec3){1, 0, 0}
                                        : plane_through(points, count, size);
    for (size_t i = 1; i < count; i++)
        if (fabs(vec3_dot(candidate, vec3_sub(points[i], points[0]))) > thin)
            return true;

    double reach[2];
    Vec3 sides[2] = {candidate, vec3_scale(candidate, -1)};
    if (!model_reach(context, model, box_center(box), sides, 2, reach))
        return false;
    if (reach[0] + reach[1] <= thin) {
        double vote = facing_vote(model, candidate);
        *normal = sides[(vote != 0 ? vote : vec3_dot(candidate, preferred)) < 0];
    }
    return true;
}
