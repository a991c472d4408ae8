#include "protocol/scene/materials.h"

#include "protocol/options/color.h"
#include "protocol/scene/scene.h"
#include "protocol/suggest.h"
#include "renderer/scene/builtin/named_materials.h"

/* A colour's name is sRGB, as everywhere. [r, g, b] is linear, as in the Phong sum. */
static bool read_term(Value value, Range range, Color base, Color *term) {
    if (!value.json || json_is_string(value.json))
        return read_color(value, term);
    double rgb[3] = {0};
    if (!read_one_or_numbers(value, 3, range, "[r, g, b], or a number that scales `color`", rgb))
        return false;
    if (!json_is_number(value.json))
        base = COLOR_WHITE;
    *term = (Color){base.r * rgb[0], base.g * rgb[1], base.b * rgb[2], 1};
    return true;
}

static bool read_phong(const Value *object, Material *material) {
    Color base = material->color;
    material->kind = MATERIAL_PHONG;
    if (!read_term(value_member(object, "diffuse"), ZERO_TO_ONE, base, &material->color))
        return false;
    material->ambient = material->color;
    return read_term(value_member(object, "ambient"), ZERO_TO_ONE, base, &material->ambient) &&
           read_term(value_member(object, "specular"), ZERO_TO_ONE, base, &material->specular) &&
           read_float(value_member(object, "shininess"),
                      (Range){1, LARGEST_NUMBER, "a shininess of at least 1"},
                      &material->shininess);
}

static bool read_metallic_roughness(const Value *object, Material *material) {
    return read_float(value_member(object, "metallic"), ZERO_TO_ONE, &material->metallic) &&
           read_float(value_member(object, "roughness"), ZERO_TO_ONE, &material->roughness);
}

#define PHONG_KEYS "ambient", "diffuse", "specular", "shininess"
#define METALLIC_ROUGHNESS_KEYS "metallic", "roughness"

static Value first_member(const Value *object, const char *const *keys) {
    while (keys[1] && !value_member(object, *keys).json)
        keys++;
    return value_member(object, *keys);
}

/* The keys that are there decide the kind. */
static bool read_kind(const Value *object, Material *material) {
    bool is_phong = first_member(object, NAMES(PHONG_KEYS)).json != NULL;
    bool is_physical = first_member(object, NAMES(METALLIC_ROUGHNESS_KEYS)).json != NULL;
    bool is_unlit = false;
    if (!read_boolean(value_member(object, "unlit"), &is_unlit))
        return false;
    if (is_phong + is_physical + is_unlit > 1)
        return value_fail(object, "Expected one kind of material: Phong (ambient, diffuse, "
                                  "specular, shininess), metallic and roughness, or unlit.");
    if (is_unlit) {
        material->kind = MATERIAL_UNLIT;
        return true;
    }
    return is_physical ? read_metallic_roughness(object, material) : read_phong(object, material);
}

static const Material *read_definition(Value object) {
    Color base = COLOR_WHITE;
    Material *material = NEW(object.context, Material, 1);
    if (!material ||
        !expect_object(&object, NAMES("color", PHONG_KEYS, "opacity", "emission",
                                      METALLIC_ROUGHNESS_KEYS, "unlit")) ||
        !read_color(value_member(&object, "color"), &base))
        return NULL;
    *material = material_default(base);
    float opacity = base.a;
    if (!read_kind(&object, material) ||
        !read_term(value_member(&object, "emission"), NOT_NEGATIVE, base, &material->emission) ||
        !read_float(value_member(&object, "opacity"), ZERO_TO_ONE, &opacity))
        return NULL;
    material->color.a = opacity;
    material->alpha_mode = opacity < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
    return material;
}

bool materials_define(Materials *materials) {
    const Value *definitions = &materials->definitions;
    if (definitions->json && !json_is_object(definitions->json))
        return value_expected(definitions, "an object of materials by name");
    FOR_EACH_KEY(name, definitions) {
        const Material *material = read_definition(value_member(definitions, name));
        if (!material ||
            !table_add(definitions->context, &materials->known, bytes_of_string(name), material))
            return false;
    }
    return true;
}

static void report_unknown(const Value *definitions, const char *name, ErrorCode code,
                           Place place) {
    Suggestion suggestion = {.typed = name};
    FOR_EACH_KEY(defined, definitions) {
        suggestion_offer(&suggestion, defined);
    }
    for (size_t i = 0; i < NAMED_MATERIAL_COUNT; i++)
        suggestion_offer(&suggestion, named_material_name(i));
    if (color_from_text(name, &(Color){0}))
        context_fail(definitions->context, code, place,
                     "\"%.64s\" is a colour, and not a material. Give it as `color`; in a scene, "
                     "write \"material\": {\"color\": \"%.64s\"}.",
                     name, name);
    else if (suggestion.nearest)
        context_fail(definitions->context, code, place,
                     "Unknown material \"%.64s\". Did you mean \"%.64s\"?", name,
                     suggestion.nearest);
    else
        context_fail(definitions->context, code, place,
                     "Unknown material \"%.64s\". Expected one of the scene's `materials`, or "
                     "brass, bronze, chrome, copper, gold, silver, emerald, jade, obsidian, pearl, "
                     "ruby, turquoise, or a name like red_plastic or black_rubber (also cyan, "
                     "green, white and yellow).",
                     name);
}

/* An unknown name is reported with this code, at this place. */
static const Material *find_built_in(const Value *definitions, const char *name, ErrorCode code,
                                     Place place) {
    Material *material = NEW(definitions->context, Material, 1);
    if (!material || named_material_find(name, material))
        return material;
    report_unknown(definitions, name, code, place);
    return NULL;
}

bool read_material(Materials *materials, Value value, const Material **material) {
    if (!value.json)
        return true;
    if (json_is_object(value.json))
        return (*material = read_definition(value)) != NULL;
    const char *name = json_string_value(value.json);
    if (!name)
        return value_expected(&value, "a material or its name");
    *material = table_find(&materials->known, bytes_of_string(name));
    if (*material)
        return true;
    Pointer pointer = value_pointer(&value);
    *material = find_built_in(&materials->definitions, name, ERROR_BAD_SCENE,
                              (Place){.pointer = pointer.text});
    return *material &&
           table_add(value.context, &materials->known, bytes_of_string(name), *material);
}

const Material *scene_material(Context *context, const json_t *scene, const char *name) {
    Value root = {.context = context, .json = scene};
    Value definitions = value_member(&root, "materials");
    Value definition = value_member(&definitions, name);
    return definition.json ? read_definition(definition)
                           : find_built_in(&definitions, name, ERROR_BAD_OPTION, (Place){0});
}
