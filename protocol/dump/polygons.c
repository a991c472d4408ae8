#include "protocol/dump/outline.h"
#include "renderer/scene/normals.h"

static void put_vertex_numbers(JsonText *json, const Mesh *mesh, uint32_t polygon) {
    uint32_t start = mesh_polygon_start(mesh, polygon);
    for (uint32_t corner = start; corner < mesh_polygon_start(mesh, polygon + 1); corner++)
        json_put_integer(json, corner == start ? ",\"vertices\":[" : ",",
                         mesh_polygon_vertex(mesh, corner));
    json_put(json, "]");
}

static void put_surface(JsonText *json, const Mesh *mesh, uint32_t polygon) {
    double surface = mesh->surfaces ? (double)mesh->surfaces[polygon] : NAN;
    json_put_number(json, ",\"surface\":", surface == SMOOTH_SURFACE_ZERO ? 0 : surface, 0);
}

static void put_clipped(JsonText *json, const Object *object, const Outline *outline) {
    json_put(json, ",\"clipped\":[");
    for (size_t i = 0; i < outline->corners.count; i++)
        json_put_vector(
            json, i ? "," : "",
            mat4_apply(&object->dump->spaces.homogeneous_from_clip, outline->corners.items[i]),
            &object->routes[SPACE_HOMOGENEOUS].format);
    json_put(json, "]");
}

static void put_polygon(JsonText *json, const Object *object, uint32_t polygon,
                        const Mat4 *for_normals, const Outline *outline) {
    const Mesh *mesh = object->instance->mesh;
    json_put_integer(json, "{\"index\":", polygon);
    put_vertex_numbers(json, mesh, polygon);
    put_surface(json, mesh, polygon);
    json_put_direction(json, ",\"normal\":",
                       mat4_apply_direction(for_normals, mesh_polygon_area_vector(mesh, polygon)));
    json_put_string(json, ",\"facing\":", outline->faces_front ? "front" : "back");
    json_put_bool(json, ",\"culled\":", outline->is_culled);
    put_clipped(json, object, outline);
    json_put(json, "}");
}

void object_put_polygons(JsonText *json, const Object *object) {
    const Mesh *mesh = object->instance->mesh;
    Mat4 for_normals = mat4_for_normals(object->instance->world_from_model);
    Outline outline = {0};
    const char *separator = "";
    json_put(json, ",\"polygons\":[");
    for (uint32_t polygon = 0; object->count && polygon < mesh->polygon_count; polygon++) {
        uint32_t first_vertex = mesh_polygon_vertex(mesh, mesh_polygon_start(mesh, polygon));
        if (first_vertex - object->first >= object->count)
            continue;
        if (json->has_failed || !outline_trace(json->context, object, polygon, &outline))
            break;
        json_put(json, separator);
        put_polygon(json, object, polygon, &for_normals, &outline);
        separator = ",";
    }
    json_put(json, "]");
    outline_release(json->context, &outline);
}
