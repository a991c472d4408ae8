#include "renderer/pipeline/finish/ground.h"

#include "renderer/pipeline/camera/fit.h"

enum { SHADOW_AREA = SHADOW_SIDE * SHADOW_SIDE };

/* Under an open sky, a part at height h darkens the ground for about h around it. So the model is
 * cut at several heights, and what lies below each casts a shadow blurred to match. */
static const struct {
    double height; /* in sides of the square */
    int blur;      /* cells to each side, in each of three passes */
    float darkness;
} SHADOW_LAYERS[] = {{0.025, 1, 0.45F}, {0.1, 3, 0.35F}, {0.35, 5, 0.30F}, {INFINITY, 8, 0.16F}};

/* The camera's distance under the ground, in sides. */
static const double CAMERA_DROP = 0.01;

bool ground_find(Context *context, const Model *model, Vec3 up, Ground *ground) {
    Axes axes = axes_from_up(up);
    Box box = model_box(model);
    Vec3 middle = box_is_empty(box) ? (Vec3){0} : box_center(box);
    Vec3 directions[6] = {axes.right, axes.back, axes.up};
    for (int i = 0; i < 3; i++)
        directions[3 + i] = vec3_scale(directions[i], -1);
    double reach[6];
    if (!model_reach(context, model, middle, directions, 6, reach))
        return false;
    for (int i = 0; i < 6; i++)
        reach[i] = isfinite(reach[i]) ? reach[i] : 0;

    *ground = (Ground){.axes = axes, .height = reach[2] + reach[5]};
    ground->center = vec3_add_scaled(middle, axes.up, -reach[5]);
    for (int i = 0; i < 2; i++) {
        ground->center =
            vec3_add_scaled(ground->center, directions[i], (reach[i] - reach[3 + i]) / 2);
        ground->half_width[i] = (reach[i] + reach[3 + i]) / 2;
    }
    double widest = 2 * fmax(ground->half_width[0], ground->half_width[1]);
    ground->side = 1.8 * fmax(widest, 0.5 * ground->height);
    if (!(ground->side > 0))
        ground->side = 1;
    return true;
}

double ground_reach(const Ground *ground, Vec3 origin, Vec3 direction) {
    double margin = 0.1 * ground->side;
    return vec3_dot(direction, vec3_sub(ground->center, origin)) +
           hypot((ground->half_width[0] + margin) * vec3_dot(direction, ground->axes.right),
                 (ground->half_width[1] + margin) * vec3_dot(direction, ground->axes.back));
}

Mat4 ground_frame(const Ground *ground) {
    Vec3 x = vec3_scale(ground->axes.right, ground->side),
         y = vec3_scale(ground->axes.back, ground->side);
    Vec3 z = vec3_scale(ground->axes.up, ground->side), at = ground->center;
    return (Mat4){
        {{x.x, y.x, z.x, at.x}, {x.y, y.y, z.y, at.y}, {x.z, y.z, z.z, at.z}, {0, 0, 0, 1}}};
}

Camera shadow_camera(const Ground *ground) {
    double drop = CAMERA_DROP * ground->side;
    Camera camera = {.eye = vec3_add_scaled(ground->center, ground->axes.up, -drop),
                     .target = ground->center,
                     .up = ground->axes.back,
                     .projection = PROJECTION_ORTHOGRAPHIC,
                     .ortho_height = ground->side,
                     .near = drop / 2,
                     .far = ground->height + 2 * drop};
    camera.eye_from_world = camera_eye_from_world(&camera);
    camera.clip_from_eye = camera_clip_from_eye(&camera, 1);
    return camera;
}

/* A box blur down the columns, written out transposed so that the next call blurs the rows. */
static void blur_and_transpose(const float *restrict from, int radius, float *restrict to) {
    float sums[SHADOW_SIDE] = {0}, share = 1 / (float)(2 * radius + 1);
    for (int row = -radius; row < SHADOW_SIDE; row++) {
        for (int column = 0; row + radius < SHADOW_SIDE && column < SHADOW_SIDE; column++)
            sums[column] += from[(row + radius) * SHADOW_SIDE + column];
        for (int column = 0; row >= 0 && column < SHADOW_SIDE; column++)
            to[column * SHADOW_SIDE + row] = sums[column] * share;
        for (int column = 0; row >= radius && column < SHADOW_SIDE; column++)
            sums[column] -= from[(row - radius) * SHADOW_SIDE + column];
    }
}

bool shadow_from_depths(Context *context, const float *depths, Shadow *shadow) {
    float *darkness = NEW_ZEROED(context, float, SHADOW_AREA);
    float *cover = NEW(context, float, 2 * SHADOW_AREA);
    if (!darkness || !cover)
        return false;
    for (size_t layer = 0; layer < COUNT_OF(SHADOW_LAYERS); layer++) {
        for (int i = 0; i < SHADOW_AREA; i++) {
            /* The picture's top row is the last one along `back`. */
            float depth =
                depths[(SHADOW_SIDE - 1 - i / SHADOW_SIDE) * SHADOW_SIDE + i % SHADOW_SIDE];
            double height = depth / shadow->ground.side - CAMERA_DROP;
            cover[i] = depth > 0 ? (float)MAX(0, 1 - height / SHADOW_LAYERS[layer].height) : 0;
        }
        for (int pass = 0; pass < 3; pass++) {
            blur_and_transpose(cover, SHADOW_LAYERS[layer].blur, cover + SHADOW_AREA);
            blur_and_transpose(cover + SHADOW_AREA, SHADOW_LAYERS[layer].blur, cover);
        }
        for (int i = 0; i < SHADOW_AREA; i++)
            darkness[i] += (1 - darkness[i]) * SHADOW_LAYERS[layer].darkness * MAX(cover[i], 0);
    }
    memory_free(context, cover);
    shadow->darkness = darkness;
    return true;
}
