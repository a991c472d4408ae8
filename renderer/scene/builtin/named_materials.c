#include "renderer/scene/builtin/named_materials.h"

#include <ctype.h>

typedef struct {
    const char *name;
    float ambient[3], diffuse[3], specular[3];
    float shininess;
    bool is_metal; /* has no part in the Phong sum; it is for the studio lights */
} NamedMaterial;

/* The values are those known from SGI's OpenGL teapots demonstration. */
// clang-format off
static const NamedMaterial MATERIALS[NAMED_MATERIAL_COUNT] = {
    {"brass", {0.329412, 0.223529, 0.027451}, {0.780392, 0.568627, 0.113725}, {0.992157, 0.941176, 0.807843}, 27.8974, true},
    {"bronze", {0.2125, 0.1275, 0.054}, {0.714, 0.4284, 0.18144}, {0.393548, 0.271906, 0.166721}, 25.6, true},
    {"chrome", {0.25, 0.25, 0.25}, {0.4, 0.4, 0.4}, {0.774597, 0.774597, 0.774597}, 76.8, true},
    {"copper", {0.19125, 0.0735, 0.0225}, {0.7038, 0.27048, 0.0828}, {0.256777, 0.137622, 0.086014}, 12.8, true},
    {"gold", {0.24725, 0.1995, 0.0745}, {0.75164, 0.60648, 0.22648}, {0.628281, 0.555802, 0.366065}, 51.2, true},
    {"silver", {0.19225, 0.19225, 0.19225}, {0.50754, 0.50754, 0.50754}, {0.508273, 0.508273, 0.508273}, 51.2, true},
    {"emerald", {0.0215, 0.1745, 0.0215}, {0.07568, 0.61424, 0.07568}, {0.633, 0.727811, 0.633}, 76.8, false},
    {"jade", {0.135, 0.2225, 0.1575}, {0.54, 0.89, 0.63}, {0.316228, 0.316228, 0.316228}, 12.8, false},
    {"obsidian", {0.05375, 0.05, 0.06625}, {0.18275, 0.17, 0.22525}, {0.332741, 0.328634, 0.346435}, 38.4, false},
    {"pearl", {0.25, 0.20725, 0.20725}, {1, 0.829, 0.829}, {0.296648, 0.296648, 0.296648}, 11.264, false},
    {"ruby", {0.1745, 0.01175, 0.01175}, {0.61424, 0.04136, 0.04136}, {0.727811, 0.626959, 0.626959}, 76.8, false},
    {"turquoise", {0.1, 0.18725, 0.1745}, {0.396, 0.74151, 0.69102}, {0.297254, 0.30829, 0.306678}, 12.8, false},
    {"black_plastic", {0, 0, 0}, {0.01, 0.01, 0.01}, {0.5, 0.5, 0.5}, 32, false},
    {"cyan_plastic", {0, 0.1, 0.06}, {0, 0.509804, 0.509804}, {0.501961, 0.501961, 0.501961}, 32, false},
    {"green_plastic", {0, 0, 0}, {0.1, 0.35, 0.1}, {0.45, 0.55, 0.45}, 32, false},
    {"red_plastic", {0, 0, 0}, {0.5, 0, 0}, {0.7, 0.6, 0.6}, 32, false},
    {"white_plastic", {0, 0, 0}, {0.55, 0.55, 0.55}, {0.7, 0.7, 0.7}, 32, false},
    {"yellow_plastic", {0, 0, 0}, {0.5, 0.5, 0}, {0.6, 0.6, 0.5}, 32, false},
    {"black_rubber", {0.02, 0.02, 0.02}, {0.01, 0.01, 0.01}, {0.4, 0.4, 0.4}, 10, false},
    {"cyan_rubber", {0, 0.05, 0.05}, {0.4, 0.5, 0.5}, {0.04, 0.7, 0.7}, 10, false},
    {"green_rubber", {0, 0.05, 0}, {0.4, 0.5, 0.4}, {0.04, 0.7, 0.04}, 10, false},
    {"red_rubber", {0.05, 0, 0}, {0.5, 0.4, 0.4}, {0.7, 0.04, 0.04}, 10, false},
    {"white_rubber", {0.05, 0.05, 0.05}, {0.5, 0.5, 0.5}, {0.7, 0.7, 0.7}, 10, false},
    {"yellow_rubber", {0.05, 0.05, 0}, {0.5, 0.5, 0.4}, {0.7, 0.7, 0.04}, 10, false},
};
// clang-format on

const char *named_material_name(size_t index) {
    return MATERIALS[index].name;
}

static bool is_spelling_of(const char *typed, const char *name) {
    for (; *typed && *name; typed++, name++)
        if ((*typed == ' ' || *typed == '-' ? '_' : tolower((unsigned char)*typed)) != *name)
            return false;
    return *typed == *name;
}

static Color reflectance(const float rgb[3]) {
    return (Color){rgb[0], rgb[1], rgb[2], 1};
}

bool named_material_find(const char *name, Material *material) {
    for (size_t i = 0; i < NAMED_MATERIAL_COUNT; i++) {
        const NamedMaterial *named = &MATERIALS[i];
        if (!is_spelling_of(name, named->name))
            continue;
        *material = material_default(reflectance(named->diffuse));
        material->kind = MATERIAL_PHONG;
        material->ambient = reflectance(named->ambient);
        material->specular = reflectance(named->specular);
        material->shininess = named->shininess;
        material->metallic = named->is_metal;
        return true;
    }
    return false;
}
