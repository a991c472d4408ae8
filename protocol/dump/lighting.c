/* A vertex has a normal and a colour for each polygon around it, which differ across a sharp edge.
 * The dump gives those of the first polygon that uses it. */
#include "protocol/dump/object.h"

#include "renderer/scene/normals.h"

enum { COLOR_PLACES = 6 };

/* Zero if the attribute has none there. */
static Vec3 normal_at(const Attribute *normals, uint32_t index) {
    if (!normals->values || index == NO_INDEX)
        return (Vec3){0};
    Vec3 normal = vec3_normalize(vec3_from_floats(normals->values + 3 * (size_t)index));
    return vec3_is_finite(normal) ? normal : (Vec3){0};
}

static bool is_zero(Vec3 vector) {
    return vec3_dot(vector, vector) == 0;
}

static void query_polygon(const Object *object, const Attribute *normals, uint32_t polygon,
                          VertexQuery *queries) {
    const Mesh *mesh = object->instance->mesh;
    Vec3 face_normal = {0};
    bool has_face_normal = false;
    for (uint32_t corner = 3 * mesh_first_triangle(mesh, polygon);
         corner < 3 * mesh_first_triangle(mesh, polygon + 1); corner++) {
        uint32_t index = mesh_triangle_vertex(mesh, corner) - object->first;
        if (index >= object->count ||
            (queries[index].corner != NO_INDEX && !is_zero(queries[index].normal)))
            continue;
        Vec3 normal = normal_at(normals, mesh_attribute_index(mesh, normals, corner));
        if (is_zero(normal) && !has_face_normal) {
            face_normal = vec3_normalize(mesh_polygon_area_vector(mesh, polygon));
            has_face_normal = true;
        }
        queries[index].corner = corner;
        queries[index].normal =
            is_zero(normal) && vec3_is_finite(face_normal) ? face_normal : normal;
    }
}

static void make_queries(const Object *object, VertexQuery *queries) {
    Attribute normals = stage_normals(object->dump->stage, object->index);
    for (uint32_t i = 0; i < object->count; i++) {
        uint32_t vertex = object->first + i;
        Vec3 normal = normal_at(&normals, normals.indices ? NO_INDEX : vertex);
        queries[i] = (VertexQuery){.vertex = vertex, .corner = NO_INDEX, .normal = normal};
    }
    for (uint32_t polygon = 0; object->count && polygon < object->instance->mesh->polygon_count;
         polygon++)
        query_polygon(object, &normals, polygon, queries);
}

typedef struct {
    const VertexQuery *queries;
    Mat4 transform;
} NormalList;

static void put_normal(JsonText *json, const char *prefix, const void *shared, size_t index) {
    const NormalList *list = shared;
    json_put_direction(json, prefix,
                       mat4_apply_direction(&list->transform, list->queries[index].normal));
}

static void put_normals(JsonText *json, const Object *object, const VertexQuery *queries) {
    for (size_t space = SPACE_MODEL; space <= SPACE_EYE; space++) {
        NormalList list = {queries, mat4_for_normals(object->routes[space].space_from_model)};
        json_put_string(json, space == SPACE_MODEL ? ",\"normals\":{" : ",",
                        object->dump->spaces.items[space].name);
        json_put_array(json, ":", object->count, put_normal, &list);
    }
    json_put(json, "}");
}

static void put_linear_color(JsonText *json, const char *prefix, const void *shared, size_t index) {
    Color color = ((const Color *)shared)[index];
    VectorFormat format = vector_format(4, COLOR_PLACES);
    json_put_vector(json, prefix, (Vec4){color.r, color.g, color.b, color.a}, &format);
}

static float displayed(float linear) {
    return srgb_from_linear(MAX(0, MIN(1, linear)));
}

static void put_srgb_color(JsonText *json, const char *prefix, const void *shared, size_t index) {
    Color color = ((const Color *)shared)[index];
    Color srgb = {displayed(color.r), displayed(color.g), displayed(color.b), color.a};
    put_linear_color(json, prefix, &srgb, 0);
}

static void put_colors(JsonText *json, const Object *object, const VertexQuery *queries) {
    Color *colors = NEW(json->context, Color, object->count);
    if (!colors)
        return;
    stage_illuminate(object->dump->stage, object->dump->camera, object->index, queries,
                     object->count, colors);
    json_put_array(json, ",\"colors\":", object->count, put_srgb_color, colors);
    json_put_array(json, ",\"linear_colors\":", object->count, put_linear_color, colors);
    memory_free(json->context, colors);
}

void object_put_lighting(JsonText *json, const Object *object) {
    VertexQuery *queries = NEW(json->context, VertexQuery, object->count);
    if (!queries)
        return;
    make_queries(object, queries);
    if (object->dump->options->include & INCLUDE_NORMALS)
        put_normals(json, object, queries);
    if (object->dump->options->include & INCLUDE_COLORS)
        put_colors(json, object, queries);
    memory_free(json->context, queries);
}
