#include "protocol/dump/camera_json.h"

void json_put_camera(JsonText *json, const char *prefix, const Camera *camera) {
    json_put(json, prefix);
    json_put_vec3(json, "{\"eye\":", camera->eye, PLACES_OF_DOUBLE);
    json_put_vec3(json, ",\"target\":", camera->target, PLACES_OF_DOUBLE);
    json_put_vec3(json, ",\"up\":", camera->up, PLACES_OF_DOUBLE);
    json_put_number(json, ",\"fov\":", camera->fov, PLACES_OF_DOUBLE);
    json_put_number(json, ",\"near\":", camera->near, PLACES_OF_DOUBLE);
    json_put_number(json, ",\"far\":", camera->far, PLACES_OF_DOUBLE);
    json_put_number(json, ",\"roll\":", camera->roll, PLACES_OF_DOUBLE);
    json_put_string(json, ",\"projection\":",
                    camera->projection == PROJECTION_PERSPECTIVE ? "perspective" : "orthographic");
    json_put_number(json, ",\"ortho_height\":", camera->ortho_height, PLACES_OF_DOUBLE);
    json_put(json, "}");
}

void json_put_matrix(JsonText *json, const char *prefix, Mat4 matrix, int size) {
    VectorFormat format = vector_format(size, PLACES_OF_DOUBLE);
    json_put(json, prefix);
    for (int row = 0; row < size; row++)
        json_put_vector(json, row ? "," : "[", mat4_row(&matrix, row), &format);
    json_put(json, "]");
}
