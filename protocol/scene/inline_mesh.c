#include "protocol/scene/inline_mesh.h"

#include "renderer/scene/positions.h"

typedef ARRAY(uint32_t) Indices;

/* One of a mesh's arrays. An empty one counts as absent. */
static bool find_array(const Value *object, const char *key, Value *array) {
    *array = value_member(object, key);
    if (array->json && !expect_array(array, 0, UINT32_MAX, "an array"))
        return false;
    if (json_array_size(array->json) == 0)
        array->json = NULL;
    return true;
}

/* The same, for an array that has an item for each vertex or polygon. */
static bool find_parallel_array(const Value *object, const char *key, uint32_t count,
                                const char *owners, Value *array) {
    return find_array(object, key, array) &&
           (!array->json || json_array_size(array->json) == count ||
            value_expected(array, "one item for each of the %u %s", count, owners));
}

static bool read_vertices(const Value *object, bool exact, Mesh *mesh) {
    Value array = value_member(object, "vertices");
    if (!expect_array(&array, 1, UINT32_MAX, "an array of one or more vertices [x, y, z]"))
        return false;
    size_t count = json_array_size(array.json);
    PositionList positions = {.keeps_exact = exact};
    for (size_t i = 0; i < count; i++) {
        Vec3 position = {0};
        if (!read_vector(value_item(&array, i), &position) ||
            !positions_push(object->context, &positions, position))
            return false;
    }
    return positions_finish(object->context, &positions, mesh);
}

static bool append_index(Value value, const Mesh *mesh, Indices *indices) {
    uint32_t index = 0;
    return read_whole(value, 0, mesh->vertex_count - 1, &index) &&
           array_push(value.context, indices, index);
}

static bool append_indices(const Value *array, const Mesh *mesh, Indices *indices) {
    for (size_t i = 0; i < json_array_size(array->json); i++)
        if (!append_index(value_item(array, i), mesh, indices))
            return false;
    return true;
}

static bool read_polygons(const Value *object, Mesh *mesh) {
    Value array;
    Indices corners = {0}, starts = {0};
    if (!find_array(object, "polygons", &array) || !array_push(object->context, &starts, 0))
        return false;
    mesh->polygon_count = json_array_size(array.json);
    for (size_t i = 0; i < mesh->polygon_count; i++) {
        Value polygon = value_item(&array, i);
        if (!expect_array(&polygon, 3, SIZE_MAX, "a polygon of three or more vertex numbers") ||
            !append_indices(&polygon, mesh, &corners) ||
            !array_push(object->context, &starts, corners.count))
            return false;
    }
    mesh->corners = corners.items;
    mesh->polygon_starts = corners.count == (size_t)3 * mesh->polygon_count ? NULL : starts.items;
    return true;
}

static bool read_lines(const Value *object, Mesh *mesh) {
    Value array;
    Indices ends = {0};
    if (!find_array(object, "lines", &array))
        return false;
    for (size_t i = 0; i < json_array_size(array.json); i++) {
        Value line = value_item(&array, i);
        if (!expect_array(&line, 2, SIZE_MAX, "a line of two or more vertex numbers"))
            return false;
        for (size_t end = 1; end < json_array_size(line.json); end++)
            if (!append_index(value_item(&line, end - 1), mesh, &ends) ||
                !append_index(value_item(&line, end), mesh, &ends))
                return false;
    }
    mesh->lines = ends.items;
    mesh->line_count = ends.count / 2;
    return true;
}

static bool read_points(const Value *object, Mesh *mesh) {
    Value array;
    Indices points = {0};
    if (!find_array(object, "points", &array) || !append_indices(&array, mesh, &points))
        return false;
    bool has_vertices_alone = !array.json && !mesh->polygon_count && !mesh->line_count;
    mesh->points = points.items;
    mesh->point_count = has_vertices_alone ? mesh->vertex_count : points.count;
    return true;
}

static bool read_vertex_colors(const Value *object, Mesh *mesh) {
    Value array;
    Color *colors = NULL;
    if (!find_parallel_array(object, "colors", mesh->vertex_count, "vertices", &array) ||
        !read_colors(array, &colors))
        return false;
    if (colors)
        mesh->colors = (Attribute){.values = (const float *)colors, .count = mesh->vertex_count};
    return true;
}

static bool read_normals(const Value *object, Mesh *mesh) {
    Value array;
    if (!find_parallel_array(object, "normals", mesh->vertex_count, "vertices", &array))
        return false;
    if (!array.json)
        return true;
    float *normals = NEW(object->context, float, (size_t)3 * mesh->vertex_count);
    for (size_t i = 0; normals && i < mesh->vertex_count; i++) {
        Vec3 normal = {0};
        if (!read_direction(value_item(&array, i), &normal))
            return false;
        memcpy(&normals[3 * i], (float[]){normal.x, normal.y, normal.z}, 3 * sizeof(float));
    }
    mesh->normals = (Attribute){.values = normals, .count = mesh->vertex_count};
    return normals != NULL;
}

static bool read_surfaces(const Value *object, Mesh *mesh) {
    Value array;
    if (!find_parallel_array(object, "surfaces", mesh->polygon_count, "polygons", &array))
        return false;
    if (!array.json)
        return true;
    uint32_t *surfaces = NEW(object->context, uint32_t, mesh->polygon_count);
    for (size_t i = 0; surfaces && i < mesh->polygon_count; i++)
        if (!read_whole(value_item(&array, i), 0, INT32_MAX, &surfaces[i]))
            return false;
    mesh->surfaces = surfaces;
    return surfaces != NULL;
}

/* So that a warning counts polygons from 0, as the scene does. */
static bool number_polygons(Context *context, Mesh *mesh) {
    uint32_t *numbers = NEW(context, uint32_t, mesh->polygon_count);
    for (uint32_t i = 0; numbers && i < mesh->polygon_count; i++)
        numbers[i] = i;
    mesh->polygon_numbers = numbers;
    return numbers != NULL;
}

bool read_inline_mesh(Value object, bool exact, Mesh *mesh) {
    return expect_object(&object, NAMES("vertices", "polygons", "lines", "points", "colors",
                                        "normals", "surfaces")) &&
           read_vertices(&object, exact, mesh) && read_polygons(&object, mesh) &&
           read_lines(&object, mesh) && read_points(&object, mesh) &&
           read_vertex_colors(&object, mesh) && read_normals(&object, mesh) &&
           read_surfaces(&object, mesh) && number_polygons(object.context, mesh) &&
           mesh_finish(object.context, mesh);
}
