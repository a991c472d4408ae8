#include "renderer/scene/mesh.h"

#include "renderer/base/parallel.h"
#include "renderer/scene/mesh_bounds.h"
#include "renderer/scene/triangulation/triangulate.h"

enum { INDICES_PER_TASK = 1 << 16 };

size_t indices_find_out_of_range(const uint32_t *indices, size_t count, uint32_t limit,
                                 bool allows_no_index) {
    typedef uint32_t Lanes __attribute__((vector_size(16)));
    uint32_t bias = allows_no_index; /* wraps NO_INDEX round to 0 */
    Lanes broken = {0};
    size_t at = 0;
    for (Lanes some; at + 4 <= count; at += 4) {
        memcpy(&some, indices + at, sizeof some);
        broken |= (Lanes)(some + bias >= limit + bias);
    }
    if (broken[0] | broken[1] | broken[2] | broken[3])
        at = 0;
    while (at < count && indices[at] + bias < limit + bias)
        at++;
    return at;
}

typedef struct {
    const uint32_t *indices;
    size_t count;
    uint32_t limit;
    bool allows_no_index;
    _Atomic bool is_broken;
} IndexCheck;

static void check_some_indices(void *shared, size_t task, unsigned thread) {
    (void)thread;
    IndexCheck *check = shared;
    size_t first = task * INDICES_PER_TASK, count = MIN(INDICES_PER_TASK, check->count - first);
    if (indices_find_out_of_range(check->indices + first, count, check->limit,
                                  check->allows_no_index) < count)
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
    if (!check->is_broken)
        return true;
    size_t bad = indices_find_out_of_range(check->indices, check->count, check->limit,
                                           check->allows_no_index);
    return report_bad_index(context, what, check->indices[bad], check->limit);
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
                        .allows_no_index = true};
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
