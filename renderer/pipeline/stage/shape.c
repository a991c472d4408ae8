#include "renderer/pipeline/stage/shape.h"

#include "renderer/base/parallel.h"
#include "renderer/pipeline/camera/fit.h"
#include "renderer/scene/normals.h"

enum { POLYGONS_PER_TASK = 1 << 13 };

static bool has_smooth_surface(const Mesh *mesh) {
    for (uint32_t polygon = 0; mesh->surfaces && polygon < mesh->polygon_count; polygon++)
        if (mesh->surfaces[polygon] != 0)
            return true;
    return false;
}

static bool choose_normals(Context *context, Shape *shape, const DrawOptions *options) {
    const Mesh *mesh = shape->mesh;
    if (options->shading == SHADING_UNLIT ||
        (options->shading == SHADING_FLAT && mesh->triangle_count > 0))
        return true;
    if (mesh->normals.values || mesh->triangle_count == 0) {
        shape->normals = mesh->normals;
        return true;
    }
    if (has_smooth_surface(mesh))
        return mesh_smooth_normals(context, mesh, 180, &shape->normals);
    if (options->shading == SHADING_AUTO)
        return true;
    Mesh one_surface = *mesh;
    one_surface.surfaces = NULL;
    return mesh_smooth_normals(context, &one_surface, options->crease_angle, &shape->normals);
}

static Vec3 local_position(const Shape *shape, uint32_t vertex) {
    float xyz[3];
    memcpy(xyz, position_address(shape->mesh->positions, vertex), sizeof xyz);
    return vec3_sub(vec3_from_floats(xyz), vec3_from_floats(shape->local_origin));
}

/* Twice the area, along the normal. */
static Vec3 triangle_span(const Shape *shape, uint32_t triangle) {
    Vec3 a = local_position(shape, mesh_triangle_vertex(shape->mesh, 3 * triangle));
    Vec3 b = local_position(shape, mesh_triangle_vertex(shape->mesh, 3 * triangle + 1));
    Vec3 c = local_position(shape, mesh_triangle_vertex(shape->mesh, 3 * triangle + 2));
    return vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
}

typedef struct {
    const Shape *shape;
    Facet *facets;
} FacetWork;

static void find_facets(void *shared, size_t task, unsigned thread) {
    (void)thread;
    const FacetWork *work = shared;
    const Mesh *mesh = work->shape->mesh;
    uint32_t end = (uint32_t)MIN((task + 1) * POLYGONS_PER_TASK, mesh->polygon_count);
    for (uint32_t polygon = (uint32_t)task * POLYGONS_PER_TASK; polygon < end; polygon++) {
        uint32_t start = mesh_polygon_start(mesh, polygon);
        uint32_t count = mesh_polygon_start(mesh, polygon + 1) - start;
        Vec3 first = local_position(work->shape, mesh_polygon_vertex(mesh, start));
        Vec3 normal = {0}, sum = {0}, previous = {0};
        for (uint32_t i = 1; i < count; i++) {
            Vec3 spoke =
                vec3_sub(local_position(work->shape, mesh_polygon_vertex(mesh, start + i)), first);
            normal = vec3_add(normal, vec3_cross(previous, spoke));
            sum = vec3_add(sum, spoke);
            previous = spoke;
        }
        Facet facet;
        vec3_to_floats(vec3_normalize(normal), facet.normal);
        vec3_to_floats(vec3_add_scaled(first, sum, 1.0 / count), facet.center);
        for (uint32_t i = 0; i < count - 2; i++)
            work->facets[mesh_first_triangle(mesh, polygon) + i] = facet;
    }
}

static bool add_facets(Context *context, Shape *shape) {
    const Mesh *mesh = shape->mesh;
    FacetWork work = {shape, NEW(context, Facet, mesh->triangle_count)};
    shape->facets = work.facets;
    return work.facets &&
           parallel_for(context, howmany(mesh->polygon_count, (size_t)POLYGONS_PER_TASK),
                        find_facets, &work);
}

static uint32_t largest_triangle(const Shape *shape, uint32_t first, uint32_t count) {
    uint32_t largest = first;
    double largest_size = 0;
    for (uint32_t triangle = first; count > 1 && triangle < first + count; triangle++) {
        double size = vec3_length(triangle_span(shape, triangle));
        if (size > largest_size) {
            largest_size = size;
            largest = triangle;
        }
    }
    return largest;
}

static bool add_edges(Context *context, Shape *shape) {
    const Mesh *mesh = shape->mesh;
    size_t count = mesh_polygon_start(mesh, mesh->polygon_count);
    uint32_t *edges = NEW(context, uint32_t, 2 * count), *faces = NEW(context, uint32_t, count);
    if (!edges || !faces)
        return false;
    for (uint32_t polygon = 0; polygon < mesh->polygon_count; polygon++) {
        uint32_t start = mesh_polygon_start(mesh, polygon),
                 end = mesh_polygon_start(mesh, polygon + 1);
        uint32_t face =
            largest_triangle(shape, mesh_first_triangle(mesh, polygon), end - start - 2);
        for (size_t corner = start; corner < end; corner++) {
            edges[2 * corner] = mesh_polygon_vertex(mesh, corner);
            edges[2 * corner + 1] =
                mesh_polygon_vertex(mesh, corner + 1 < end ? corner + 1 : start);
            faces[corner] = face;
        }
    }
    shape->edges = edges;
    shape->edge_faces = faces;
    return true;
}

static bool add_used_vertices(Context *context, Shape *shape) {
    const Mesh *mesh = shape->mesh;
    if (!mesh->is_used) {
        shape->used_count = mesh->vertex_count;
        return true;
    }
    uint32_t *used = NEW(context, uint32_t, mesh->vertex_count);
    for (uint32_t vertex = 0; used && vertex < mesh->vertex_count; vertex++)
        if (mesh->is_used[vertex])
            used[shape->used_count++] = vertex;
    shape->used_vertices = used;
    return used != NULL;
}

const Shape *shape_prepare(Context *context, const Mesh *mesh, const DrawOptions *options) {
    Shape *shape = NEW_ZEROED(context, Shape, 1);
    if (!shape)
        return NULL;
    shape->mesh = mesh;
    vec3_to_floats(mesh_local_origin(mesh), shape->local_origin);
    if (!choose_normals(context, shape, options))
        return NULL;
    Style style = options->style;
    bool has_faces = style == STYLE_SOLID || style == STYLE_EDGES;
    if (has_faces && mesh->polygon_starts && !shape->normals.values && !add_facets(context, shape))
        return NULL;
    if ((style == STYLE_WIREFRAME || style == STYLE_EDGES) && !add_edges(context, shape))
        return NULL;
    if (style == STYLE_POINTS && !add_used_vertices(context, shape))
        return NULL;
    return shape;
}
