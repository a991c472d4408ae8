#include "server/worker/output/view_json.h"

/* OpenCV's camera looks down +z, with y pointing down the picture. The matrix is its own inverse.
 */
static const Mat4 OPENCV_FROM_EYE = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, 1}}};

static json_t *number_json(double number) {
    return isfinite(number) ? json_real(number + 0.0) : json_null();
}

static json_t *vector_json(Vec3 v) {
    return json_pack("[ooo]", number_json(v.x), number_json(v.y), number_json(v.z));
}

/* The upper left `size` x `size`. */
static json_t *matrix_json(Mat4 matrix, int size) {
    json_t *rows = json_array();
    for (int row = 0; row < size; row++) {
        json_t *numbers = json_array();
        for (int column = 0; column < size; column++)
            json_array_append_new(numbers, number_json(matrix.m[row][column]));
        json_array_append_new(rows, numbers);
    }
    return rows;
}

/* K takes (X/Z, Y/Z, 1) to a pixel, or (X, Y, 1) for an orthographic camera. OpenCV counts rows
 * from the top, and puts the centres of pixels at whole numbers. */
static Mat4 intrinsics(const Camera *camera, double width, double height) {
    Mat4 pixel_from_clip = {
        {{width / 2, 0, 0, (width - 1) / 2}, {0, -height / 2, 0, (height - 1) / 2}, {0, 0, 0, 1}}};
    Mat4 k = mat4_mul(pixel_from_clip, mat4_mul(camera->clip_from_eye, OPENCV_FROM_EYE));
    int last = camera->projection == PROJECTION_ORTHOGRAPHIC ? 3 : 2;
    double scale = k.m[2][last];
    for (int row = 0; row < 3; row++) {
        k.m[row][2] = k.m[row][last];
        for (int column = 0; column < 3; column++)
            k.m[row][column] /= scale;
    }
    return k;
}

json_t *view_json(const Camera *camera, uint32_t width, uint32_t height) {
    json_t *options = json_pack(
        "{sososososssosososo}", "eye", vector_json(camera->eye), "target",
        vector_json(camera->target), "up", vector_json(camera->up), "roll",
        number_json(camera->roll), "projection",
        camera->projection == PROJECTION_ORTHOGRAPHIC ? "orthographic" : "perspective", "fov",
        number_json(camera->fov), "ortho_height", number_json(camera->ortho_height), "near",
        number_json(camera->near), "far", number_json(camera->far));
    json_t *opengl = json_pack("{soso}", "eye_from_world", matrix_json(camera->eye_from_world, 4),
                               "clip_from_eye", matrix_json(camera->clip_from_eye, 4));
    json_t *opencv =
        json_pack("{soso}", "intrinsics", matrix_json(intrinsics(camera, width, height), 3),
                  "extrinsics", matrix_json(mat4_mul(OPENCV_FROM_EYE, camera->eye_from_world), 4));
    return json_pack("{sososo}", "camera", options, "opengl", opengl, "opencv", opencv);
}
