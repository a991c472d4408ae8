#include "renderer/scene/measures/survey.h"

#include "renderer/base/parallel.h"
#include "renderer/scene/normals.h"

/* The tasks depend on the mesh alone, so that sums round alike on any number of threads. */
enum { MAX_TASKS = 64, MIN_POLYGONS_PER_TASK = 16384 };

/* Each is relative to the polygon's own size. */
#define DEGENERATE_AREA 1e-10
#define TOLERATED_BEND 1e-3

/* Of the distance from the origin: what a coordinate loses as a float, or typed to seven digits. */
#define COORDINATE_ROUNDING 5e-7

/* Of area^(3/2): what rounding can leave of no volume. */
#define NEGLIGIBLE_VOLUME 1e-9

typedef struct {
    const Mesh *mesh;
    const Mat4 *placement;
    Vec3 center;
    double cells_per_unit;
    size_t polygons_per_task;
    Survey *parts;
} Surveyor;

typedef struct {
    Vec3 offset;   /* from the centre */
    uint64_t u, v; /* two random numbers that depend on the position alone */
} Corner;

static inline uint64_t cell_of(const Surveyor *surveyor, double offset) {
    /* Cells begin at an odd fraction, so that round coordinates never lie between two. */
    return (uint64_t)llrint(offset * surveyor->cells_per_unit + 0.118034);
}

static inline Corner corner_at(const Surveyor *surveyor, uint32_t triangle_corner) {
    const Mesh *mesh = surveyor->mesh;
    Vec3 position = mesh_position(mesh, mesh_triangle_vertex(mesh, triangle_corner));
    if (surveyor->placement)
        position = mat4_apply_point(surveyor->placement, position);
    Vec3 offset = vec3_sub(position, surveyor->center);
    uint64_t hash = cell_of(surveyor, offset.x) * 0x9E3779B97F4A7C15 +
                    cell_of(surveyor, offset.y) * 0xC2B2AE3D27D4EB4F +
                    cell_of(surveyor, offset.z) * 0x165667B19E3779F9 + 1;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    uint64_t u = hash ^ hash >> 29;
    hash = u * 0xBF58476D1CE4E5B9;
    return (Corner){offset, u, hash ^ hash >> 32};
}

/* The first term changes sign with the edge's direction, and the second does not. Both vanish for
 * an edge of no length. */
static inline void add_edge(Rim *rim, const Corner *from, const Corner *to) {
    rim->directed += from->u * to->v - to->u * from->v;
    rim->undirected ^= (from->u ^ to->u) * (from->v + to->v);
}

static void tally_add(Tally *sum, Tally term) {
    if (sum->count == 0)
        sum->first = term.first;
    sum->count += term.count;
}

static bool is_planar(const Mesh *mesh, uint32_t polygon) {
    uint32_t start = mesh_polygon_start(mesh, polygon), end = mesh_polygon_start(mesh, polygon + 1);
    Vec3 normal = vec3_normalize(mesh_polygon_area_vector(mesh, polygon));
    Vec3 pivot = mesh_position(mesh, mesh_polygon_vertex(mesh, start));
    double lowest = 0, highest = 0, squared_reach = 0;
    for (uint32_t corner = start + 1; corner < end; corner++) {
        Vec3 spoke = vec3_sub(mesh_position(mesh, mesh_polygon_vertex(mesh, corner)), pivot);
        lowest = MIN(lowest, vec3_dot(spoke, normal));
        highest = MAX(highest, vec3_dot(spoke, normal));
        squared_reach = MAX(squared_reach, vec3_dot(spoke, spoke));
    }
    double rounding = COORDINATE_ROUNDING * vec3_length(vec3_sub(pivot, mesh->origin));
    return !(highest - lowest > TOLERATED_BEND * sqrt(squared_reach) + rounding);
}

static inline void survey_polygon(const Surveyor *surveyor, uint32_t polygon, Survey *survey) {
    const Mesh *mesh = surveyor->mesh;
    uint32_t first = mesh_first_triangle(mesh, polygon),
             end = mesh_first_triangle(mesh, polygon + 1);
    double area = 0, squared_edges = 0;
    for (uint32_t triangle = first; triangle < end; triangle++) {
        Corner corners[3];
#pragma GCC unroll 3
        for (uint32_t i = 0; i < 3; i++)
            corners[i] = corner_at(surveyor, 3 * triangle + i);
        Vec3 side = vec3_sub(corners[1].offset, corners[0].offset);
        Vec3 other_side = vec3_sub(corners[2].offset, corners[0].offset);
        Vec3 normal = vec3_cross(side, other_side);
        double length = vec3_length(normal);
        if (!isfinite(length))
            return; /* it is not drawn either, and has had its warning */
        area += length / 2;
        squared_edges += vec3_dot(side, side) + vec3_dot(other_side, other_side);
        survey->volume += vec3_dot(corners[0].offset, normal) * (1.0 / 6);
        add_edge(&survey->rim, &corners[0], &corners[1]);
        add_edge(&survey->rim, &corners[1], &corners[2]);
        add_edge(&survey->rim, &corners[2], &corners[0]);
        survey->single_faces ^= (corners[0].u | 1) * (corners[1].u | 1) * (corners[2].u | 1);
    }
    survey->area += area;
    if (area <= DEGENERATE_AREA * squared_edges)
        tally_add(&survey->degenerate, (Tally){1, polygon});
    else if (end - first > 1 && !surveyor->placement && !is_planar(mesh, polygon))
        tally_add(&survey->non_planar, (Tally){1, polygon});
}

static void survey_part(void *shared, size_t task, unsigned thread) {
    (void)thread;
    const Surveyor *surveyor = shared;
    size_t first = task * surveyor->polygons_per_task;
    size_t end = MIN(first + surveyor->polygons_per_task, surveyor->mesh->polygon_count);
    Survey survey = {0};
    for (size_t polygon = first; polygon < end; polygon++)
        survey_polygon(surveyor, polygon, &survey);
    surveyor->parts[task] = survey;
}

void survey_add(Survey *sum, const Survey *term) {
    sum->area += term->area;
    sum->volume += term->volume;
    sum->rim.directed += term->rim.directed;
    sum->rim.undirected ^= term->rim.undirected;
    sum->single_faces ^= term->single_faces;
    tally_add(&sum->degenerate, term->degenerate);
    tally_add(&sum->non_planar, term->non_planar);
}

Survey mesh_survey(Context *context, const Mesh *mesh, const Mat4 *placement, Box region) {
    Survey sum = {0}, parts[MAX_TASKS];
    if (box_is_empty(region))
        return sum;
    double size = vec3_length(box_size(region));
    Surveyor surveyor = {
        .mesh = mesh,
        .placement = placement,
        .center = box_center(region),
        .cells_per_unit = size > 0 ? 0x1p30 / size : 0,
        .polygons_per_task = MAX(MIN_POLYGONS_PER_TASK, mesh->polygon_count / MAX_TASKS + 1),
        .parts = parts,
    };
    size_t task_count = howmany(mesh->polygon_count, surveyor.polygons_per_task);
    parallel_for(context, task_count, survey_part, &surveyor);
    for (size_t task = 0; task < task_count; task++)
        survey_add(&sum, &parts[task]);
    if (placement && mat4_determinant3(*placement) < 0) { /* a mirror reverses the winding */
        sum.volume = -sum.volume;
        sum.rim.directed = -sum.rim.directed;
    }
    return sum;
}

static bool has_volume(const Survey *survey) {
    return fabs(survey->volume) > NEGLIGIBLE_VOLUME * survey->area * sqrt(survey->area);
}

bool survey_is_wound_alike(const Survey *survey) {
    return survey->rim.directed == 0;
}

bool survey_is_open(const Survey *survey) {
    bool is_doubled = survey->area > 0 && survey->single_faces == 0;
    return survey->rim.undirected != 0 ||
           (is_doubled && !(survey_is_wound_alike(survey) && has_volume(survey)));
}

bool survey_is_inside_out(const Survey *survey) {
    return survey->volume < 0 && has_volume(survey);
}
