#include "renderer/scene/mesh.h"

#include "renderer/base/parallel.h"
#include "renderer/scene/mesh_bounds.h"
#include "renderer/scene/triangulate.h"

enum { INDICES_PER_TASK = 1 << 16 };

typedef struct {
    const uint32_t *indices;
    size_t count;
    uint32_t limit;
    uint32_t bias; /* 1 lets NO_INDEX pass, by wrapping it round to 0 */
    _Atomic bool is_broken;
} IndexCheck;

static inline bool is_out_of_range(const IndexCheck *check, size_t position) {
    return check->indices[position] + check->bias >= check->limit + check->bias;
}

static void check_some_indices(void *shared, size_t task, unsigned thread) {
    (void)thread;
    typedef uint32_t Lanes __attribute__((vector_size(16)));
    IndexCheck *check = shared;
    size_t at = task * INDICES_PER_TASK, end = MIN(at + INDICES_PER_TASK, check->count);
    Lanes broken = {0};
    for (; at + 4 <= end; at += 4) {
        Lanes indices;
        memcpy(&indices, check->indices + at, sizeof indices);
        broken |= (Lanes)(indices + check->bias >= check->limit + check->bias);
    }
    for (; at < end; at++)
        broken[0] |= is_out_of_range(check, at);
    if (broken[0] | broken[1] | broken[2] | broken[3])
        check->is_broken = true;
}

static bool report_bad_index(Context *context, const char *what, size_t index, uint32_t limit) {
    return fail(context, ERROR_MALFORMED,
                "The mesh refers to %s %zu, counting from 0, but has only %u. Export the model "
                "again.",
                what, index, limit);
}

static bool check_indices(Context *context, IndexCheck *check, const char *what) {
    if (!check->indices)
        return check->count <= check->limit ||
               report_bad_index(context, what, check->count - 1, check->limit);
    if (!parallel_for(context, howmany(check->count, INDICES_PER_TASK), check_some_indices, check))
        return false;
    for (size_t i = 0; check->is_broken && i < check->count; i++)
        if (is_out_of_range(check, i))
            return report_bad_index(context, what, check->indices[i], check->limit);
    return true;
}

static bool check_vertices(Context *context, const Mesh *mesh, const uint32_t *indices,
                           size_t count) {
    IndexCheck check = {.indices = indices, .count = count, .limit = mesh->vertex_count};
    return check_indices(context, &check, "vertex");
}

static bool check_attribute(Context *context, const Mesh *mesh, const Attribute *attribute,
                            const char *what) {
    IndexCheck check = {.indices = attribute->indices,
                        .count = attribute->indices ? mesh_polygon_start(mesh, mesh->polygon_count)
                                                    : mesh->vertex_count,
                        .limit = attribute->count,
                        .bias = 1};
    return !attribute->values || check_indices(context, &check, what);
}

static bool count_triangles(Context *context, Mesh *mesh) {
    uint64_t count = mesh->polygon_count;
    const uint32_t *starts = mesh->polygon_starts;
    for (uint32_t i = 0; starts && i < mesh->polygon_count; i++) {
        if (starts[i + 1] < (uint64_t)starts[i] + 3)
            return fail(context, ERROR_MALFORMED,
                        "Polygon %u has fewer than three corners. Export the model again.", i);
        count += starts[i + 1] - starts[i] - 3;
    }
    /* Triangle corners are numbered in 32 bits. */
    uint64_t limit = MIN(context->limits.triangles, UINT32_MAX / 3);
    if (count > limit)
        return fail(context, ERROR_TOO_COMPLEX,
                    "A mesh has more than the limit of %llu triangles. Simplify it, or raise the "
                    "limit on triangles.",
                    (unsigned long long)limit);
    mesh->triangle_count = (uint32_t)count;
    return true;
}

bool mesh_finish(Context *context, Mesh *mesh) {
    return count_triangles(context, mesh) &&
           check_vertices(context, mesh, mesh->corners,
                          mesh_polygon_start(mesh, mesh->polygon_count)) &&
           check_vertices(context, mesh, mesh->lines, 2 * (size_t)mesh->line_count) &&
           check_vertices(context, mesh, mesh->points, mesh->point_count) &&
           check_attribute(context, mesh, &mesh->normals, "normal") &&
           check_attribute(context, mesh, &mesh->colors, "colour") &&
           check_attribute(context, mesh, &mesh->uvs[0], "texture coordinate") &&
           check_attribute(context, mesh, &mesh->uvs[1], "texture coordinate") &&
           mesh_triangulate(context, mesh) && mesh_find_bounds(context, mesh);
}
