/* Whole scenes with lights of their own, against the Phong sum written out here. */
#include "tests/support/drawing.h"
#include "tests/support/scenes.h"

enum { SIDE = 33, MIDDLE = SIDE / 2 };

static Picture draw(Context *context, const Model *model, Vec3 eye, Shading shading) {
    CameraOptions view = DEFAULT_CAMERA_OPTIONS;
    view.eye = eye;
    view.target = (Vec3){eye.x, eye.y, 0};
    DrawOptions options = DEFAULT_DRAW_OPTIONS;
    options.width = options.height = SIDE;
    options.samples = 1;
    options.shading = shading;
    return draw_model(context, model, &view, &options);
}

static void assert_middle_pixel(const Picture *picture, int r, int g, int b, int a) {
    int wanted[] = {r, g, b, a};
    for (int channel = 0; channel < 4; channel++)
        assert_near(channel_at(picture, MIDDLE, MIDDLE, channel), wanted[channel], 1);
}

/* One pixel, on paper. The eye looks straight down at a square that faces it. */

#define SQUARE(z, material)                                                                        \
    "{'shape': 'plane', 'size': 9, 'material': {" material "},"                                    \
    " 'transform': [{'rotate_x': 90}, {'translate': [0, 0, " #z "]}]}"

static Picture draw_from_above(Context *context, const char *lights, const char *objects) {
    Model model = scene_of(context, "{'lights': [%s], 'objects': [%s]}", lights, objects);
    return draw(context, &model, (Vec3){0, 0, 5}, SHADING_AUTO);
}

/* N.L = R.V = cos 60 = 0.5, so the sums are 0.8 / 2, 0.8 / 2 + 0.8 / 8, and 0.1. */
static void a_pixel_is_the_sum_worked_out_on_paper(void **state) {
    Picture picture = draw_from_above(
        *state, "{'type': 'directional', 'direction': [1.7320508, 0, -1]}",
        SQUARE(0, "'diffuse': [0.8, 0.8, 0], 'specular': [0, 0.8, 0], 'shininess': 3,"
                  " 'emission': [0, 0, 0.1]"));
    assert_middle_pixel(&picture, 170, 188, 89, 255);
}

static void a_light_behind_a_surface_adds_nothing(void **state) {
    Picture picture = draw_from_above(*state, "{'type': 'point', 'position': [0, 0, -1]}",
                                      SQUARE(0, "'specular': 1, 'shininess': 1"));
    assert_middle_pixel(&picture, 0, 0, 0, 255);
}

static void vertex_colours_multiply_ambient_and_diffuse_only(void **state) {
    Picture picture = draw_from_above(
        *state, "{'type': 'ambient'}, {'type': 'directional', 'direction': [0, 0, -1]}",
        "{'material': {'ambient': 0.1, 'diffuse': 0.3, 'specular': 0.1},"
        " 'mesh': {'vertices': [[-1, -1, 0], [1, -1, 0], [0, 1, 0]], 'polygons': [[0, 1, 2]],"
        " 'colors': ['red', 'red', 'red']}}");
    assert_middle_pixel(&picture, 188, 89, 89, 255);
}

#define OPAQUE_BLUE SQUARE(0, "'color': 'blue'")
#define HALF_GREEN SQUARE(1, "'color': 'lime', 'opacity': 0.5")
#define QUARTER_RED SQUARE(2, "'color': 'red', 'opacity': 0.25")

/* 0.25 of the red, over 0.75 of an even mix of the green and the blue. */
static void opacity_blends_in_linear_light_whatever_the_order(void **state) {
    const char *orders[] = {OPAQUE_BLUE "," HALF_GREEN "," QUARTER_RED,
                            QUARTER_RED "," HALF_GREEN "," OPAQUE_BLUE};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        Picture picture = draw_from_above(*state, "{'type': 'ambient'}", orders[i]);
        assert_middle_pixel(&picture, 137, 165, 165, 255);
    }
    Picture alone = draw_from_above(*state, "{'type': 'ambient'}", QUARTER_RED);
    assert_middle_pixel(&alone, 255, 0, 0, 64);
}

/* Every pixel of a leaning triangle whose corners lie outside the picture. */

#define TRIANGLE                                                                                   \
    "{'material': {'ambient': [0.1, 0.2, 0.3], 'diffuse': [0.6, 0.4, 0.2],"                        \
    "  'specular': [0.2, 0.3, 0.4], 'shininess': 6, 'emission': [0.01, 0.02, 0.03]},"              \
    " 'mesh': {'vertices': [[-4, -2, 1], [6, -2, -1], [1, 6, -2]], 'polygons': [[0, 1, 2]],"       \
    "  'normals': [[-0.6, 0, 0.8], [0.6, 0, 0.8], [0, 0.6, 0.8]]}}"

static const Vec3 CORNERS[] = {{-4, -2, 1}, {6, -2, -1}, {1, 6, -2}};
static const Vec3 NORMALS[] = {{-0.6, 0, 0.8}, {0.6, 0, 0.8}, {0, 0.6, 0.8}};
static const double AMBIENT[] = {0.1, 0.2, 0.3}, DIFFUSE[] = {0.6, 0.4, 0.2};
static const double SPECULAR[] = {0.2, 0.3, 0.4}, EMISSION[] = {0.01, 0.02, 0.03};
static const Vec3 EYE = {1, 0.5, 5};

/* The vector towards a light from a point, as long as the light is strong there. */
typedef Vec3 Shine(Vec3 point);

static Vec3 sun(Vec3 point) {
    (void)point;
    return (Vec3){0.9 * 2 / 7, 0.9 * 3 / 7, 0.9 * 6 / 7};
}

static Vec3 bulb(Vec3 point) {
    Vec3 way = vec3_sub((Vec3){2, 1, 3}, point);
    double d = vec3_length(way);
    return vec3_scale(way, 1.5 / (1 + 0.1 * d + 0.02 * d * d) / d);
}

static Vec3 spot(Vec3 point) {
    Vec3 way = vec3_normalize(vec3_sub((Vec3){1, 0, 9}, point));
    return vec3_scale(way, way.z >= cos(M_PI / 4) ? pow(way.z, 3) : 0);
}

static Vec3 narrow_spot(Vec3 point) {
    Vec3 way = vec3_normalize(vec3_sub((Vec3){1, 0, 9}, point));
    return vec3_scale(way, way.z >= cos(M_PI / 36));
}

static double phong_sum(Shine *shine, Vec3 point, Vec3 normal, int channel) {
    double sum = EMISSION[channel] + 0.25 * AMBIENT[channel];
    Vec3 n = vec3_normalize(normal), l = vec3_normalize(shine(point));
    Vec3 v = vec3_normalize(vec3_sub(EYE, point));
    Vec3 r = vec3_sub(vec3_scale(n, 2 * vec3_dot(n, l)), l);
    if (vec3_dot(n, l) > 0)
        sum += vec3_length(shine(point)) * (DIFFUSE[channel] * vec3_dot(n, l) +
                                            SPECULAR[channel] * pow(fmax(vec3_dot(r, v), 0), 6));
    return sum;
}

static Vec3 weighted(const Vec3 vectors[3], const double weights[3]) {
    Vec3 sum = {0};
    for (int i = 0; i < 3; i++)
        sum = vec3_add(sum, vec3_scale(vectors[i], weights[i]));
    return sum;
}

/* Where the ray through a pixel's centre meets the triangle. */
static void find_weights(int column, int row, double weights[3]) {
    double pitch = 2 * tan(M_PI / 12) / SIDE, total = 0;
    Vec3 ray = {(column - MIDDLE) * pitch, (MIDDLE - row) * pitch, -1};
    for (int i = 0; i < 3; i++)
        total += weights[i] = vec3_dot(ray, vec3_cross(vec3_sub(CORNERS[(i + 1) % 3], EYE),
                                                       vec3_sub(CORNERS[(i + 2) % 3], EYE)));
    for (int i = 0; i < 3; i++)
        weights[i] /= total;
}

static double shade(Shading shading, Shine *shine, const double weights[3], int channel) {
    if (shading == SHADING_PHONG)
        return phong_sum(shine, weighted(CORNERS, weights), weighted(NORMALS, weights), channel);
    if (shading == SHADING_FLAT)
        return phong_sum(
            shine, weighted(CORNERS, (double[]){1.0 / 3, 1.0 / 3, 1.0 / 3}),
            vec3_cross(vec3_sub(CORNERS[1], CORNERS[0]), vec3_sub(CORNERS[2], CORNERS[0])),
            channel);
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += weights[i] * phong_sum(shine, CORNERS[i], NORMALS[i], channel);
    return sum;
}

static void assert_lit_by(Context *context, const char *light, Shine *shine, Shading shading) {
    Model model = scene_of(
        context, "{'lights': [{'type': 'ambient', 'intensity': 0.25}, {%s}], 'objects': [%s]}",
        light, TRIANGLE);
    Picture picture = draw(context, &model, EYE, shading);
    for (int at = 0; at < SIDE * SIDE * 3; at++) {
        int channel = at % 3, column = at / 3 % SIDE, row = at / 3 / SIDE;
        double weights[3];
        find_weights(column, row, weights);
        double sum = fmin(shade(shading, shine, weights, channel), 1);
        double wanted = 255 * (1.055 * pow(sum, 1 / 2.4) - 0.055);
        int found = channel_at(&picture, column, row, channel);
        if (fabs(found - wanted) > 0.75)
            fail_test("shading %d, %s: channel %d at %d, %d is %d and not %.2f", shading, light,
                      channel, column, row, found, wanted);
    }
}

static void every_pixel_is_the_phong_sum_for_each_light_and_shading(void **state) {
#define BULB "'type': 'point', 'intensity': 1.5, 'attenuation': [1, 0.1, 0.02], "
    static const struct {
        const char *json;
        Shine *shine;
    } LIGHTS[] = {
        {"'type': 'directional', 'direction': [-2, -3, -6], 'intensity': 0.9", sun},
        {BULB "'position': [2, 1, 3]", bulb},
        {BULB "'position': [1, 0.5, -2], 'space': 'eye'", bulb},
        {"'type': 'spot', 'position': [1, 0, 9], 'direction': [0, 0, -2], 'cutoff': 45,"
         " 'exponent': 3",
         spot},
        {"'type': 'spot', 'position': [1, 0, 9], 'target': [1, 0, 0], 'cutoff': 5", narrow_spot},
    };
    const Shading shadings[] = {SHADING_FLAT, SHADING_GOURAUD, SHADING_PHONG};
    for (size_t light = 0; light < COUNT_OF(LIGHTS); light++)
        for (size_t shading = 0; shading < COUNT_OF(shadings); shading++)
            assert_lit_by(*state, LIGHTS[light].json, LIGHTS[light].shine, shadings[shading]);
}

/* Stretched and mirrored, a sphere's normal at (x, 0, z) is along (x / 4, 0, z). */
static void normals_follow_the_inverse_transpose(void **state) {
    Model model = scene_of(*state, "{'lights': [{'type': 'directional', 'direction': [-1, 0, 0]}],"
                                   " 'objects': [{'shape': 'sphere', 'material': {},"
                                   " 'transform': [{'scale': [-2, 1, 1]}]}]}");
    /* At (sqrt 2, 0, 1 / sqrt 2), N.L = 1 / sqrt 5. */
    Picture picture = draw(*state, &model, (Vec3){M_SQRT2, 0, 5}, SHADING_AUTO);
    assert_middle_pixel(&picture, 178, 178, 178, 255);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_pixel_is_the_sum_worked_out_on_paper),
        CONTEXT_TEST(a_light_behind_a_surface_adds_nothing),
        CONTEXT_TEST(vertex_colours_multiply_ambient_and_diffuse_only),
        CONTEXT_TEST(opacity_blends_in_linear_light_whatever_the_order),
        CONTEXT_TEST(every_pixel_is_the_phong_sum_for_each_light_and_shading),
        CONTEXT_TEST(normals_follow_the_inverse_transpose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
