#include "protocol/scene/lights.h"

#define COMMON_KEYS "type", "color", "intensity", "space"

/* Both in the order of LightKind. */
static const char *const *const TYPES = NAMES("ambient", "directional", "point", "spot");
static const char *const *const KEYS[] = {
    NAMES(COMMON_KEYS),
    NAMES(COMMON_KEYS, "direction"),
    NAMES(COMMON_KEYS, "position", "attenuation"),
    NAMES(COMMON_KEYS, "position", "attenuation", "direction", "target", "cutoff", "exponent"),
};

static bool read_position(const Value *object, Light *light) {
    Value attenuation = value_member(object, "attenuation");
    if (!expect_member(object, "position", "the light's position [x, y, z]") ||
        !read_vector(value_member(object, "position"), &light->position) ||
        !read_numbers(attenuation, 3, NOT_NEGATIVE, "[constant, linear, quadratic]",
                      light->attenuation))
        return false;
    return light->attenuation[0] + light->attenuation[1] + light->attenuation[2] > 0 ||
           value_fail(&attenuation, "The attenuation divides the light by zero. For a light that "
                                    "does not fade, write [1, 0, 0].");
}

static bool read_aim(const Value *object, Light *light) {
    Value target = value_member(object, "target"), direction = value_member(object, "direction");
    if (!target.json)
        return expect_member(object, "direction", "the direction [x, y, z] in which it shines") &&
               read_direction(direction, &light->direction);
    if (direction.json)
        return value_fail(&target, "Expected `direction` or `target`, but not both.");
    Vec3 point = {0};
    if (!read_vector(target, &point))
        return false;
    light->direction = vec3_normalize(vec3_sub(point, light->position));
    return vec3_length(light->direction) > 0 ||
           value_fail(&target, "Expected a target that is not at the light's position.");
}

static bool read_light(Value object, Light *light) {
    int kind = LIGHT_AMBIENT, space = 0;
    float intensity = 1;
    if (!json_is_object(object.json))
        return value_expected(&object, "a light, such as {\"type\": \"ambient\"}");
    if (!expect_member(&object, "type", "ambient, directional, point or spot") ||
        !read_choice(value_member(&object, "type"), "type of light", TYPES, &kind))
        return false;
    *light = (Light){.kind = kind, .color = COLOR_WHITE, .attenuation = {1, 0, 0}, .cutoff = 30};
    if (!expect_object(&object, KEYS[kind]) ||
        !read_color(value_member(&object, "color"), &light->color) ||
        !read_float(value_member(&object, "intensity"), NOT_NEGATIVE, &intensity) ||
        !read_choice(value_member(&object, "space"), "space", NAMES("world", "eye"), &space) ||
        !read_number(value_member(&object, "cutoff"), (Range){0, 90, "from 0 to 90 degrees"},
                     &light->cutoff) ||
        !read_number(value_member(&object, "exponent"), NOT_NEGATIVE, &light->exponent))
        return false;
    light->color = color_scale(light->color, intensity);
    light->is_in_eye_space = space == 1;
    bool has_position = kind == LIGHT_POINT || kind == LIGHT_SPOT;
    bool has_direction = kind == LIGHT_DIRECTIONAL || kind == LIGHT_SPOT;
    return (!has_position || read_position(&object, light)) &&
           (!has_direction || read_aim(&object, light));
}

bool read_lights(Value lights, Model *model) {
    if (!lights.json)
        return true;
    if (!expect_array(&lights, 0, SIZE_MAX, "an array of lights"))
        return false;
    /* A new array, since the old one may belong to a model that is kept between jobs. */
    memset(&model->lights, 0, sizeof model->lights);
    for (size_t i = 0; i < json_array_size(lights.json); i++) {
        Light light;
        if (!read_light(value_item(&lights, i), &light) ||
            !array_push(lights.context, &model->lights, light))
            return false;
    }
    return true;
}
