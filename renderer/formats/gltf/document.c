#include "renderer/formats/gltf/document.h"

#include <stdarg.h>
#include <stdio.h>

/* Allows a model at the limit on triangles a few morph targets and joints for each vertex. */
enum { WORK_PER_TRIANGLE = 4, LEAST_WORK_LIMIT = 1 << 24 };

static const char *const TABLE_NAMES[TABLE_COUNT] = {
    [TABLE_ACCESSORS] = "accessors", [TABLE_BUFFERS] = "buffers", [TABLE_VIEWS] = "bufferViews",
    [TABLE_CAMERAS] = "cameras",     [TABLE_IMAGES] = "images",   [TABLE_MATERIALS] = "materials",
    [TABLE_MESHES] = "meshes",       [TABLE_NODES] = "nodes",     [TABLE_SAMPLERS] = "samplers",
    [TABLE_SCENES] = "scenes",       [TABLE_SKINS] = "skins",     [TABLE_TEXTURES] = "textures"};

bool gltf_list_tables(Gltf *gltf) {
    for (int kind = 0; kind < TABLE_COUNT; kind++) {
        const json_t *array = gltf_array(gltf, gltf->root, TABLE_NAMES[kind]);
        Table *table = &gltf->tables[kind];
        table->items = gltf_scratch(gltf, json_array_size(array), sizeof(Item));
        for (size_t i = 0; table->items && i < json_array_size(array); i++) {
            const json_t *item = json_array_get(array, i);
            if (!json_is_object(item))
                return gltf_malformed(gltf, array, "item %zu must be an object", i);
            table->items[table->count++] = (Item){.json = item, .index = i};
        }
    }
    return gltf_is_sound(gltf);
}

void *gltf_scratch(Gltf *gltf, size_t count, size_t size) {
    void *block = memory_zeroed(gltf->context, count, size);
    if (block)
        memory_move(gltf->context, block, &gltf->scratch);
    return block;
}

bool gltf_spend(Gltf *gltf, uint64_t work) {
    gltf->work += work;
    uint64_t limit = gltf->context->limits.triangles;
    if (gltf->work <= LEAST_WORK_LIMIT || gltf->work / WORK_PER_TRIANGLE <= limit)
        return true;
    return fail(gltf->context, ERROR_TOO_COMPLEX,
                "The model's primitives, morph targets and skins are more work than the limit of "
                "%llu triangles allows. Simplify it, or raise the limit on triangles.",
                (unsigned long long)limit);
}

typedef struct {
    char text[256];
    size_t length;
} Pointer;

static void prepend_step(Pointer *pointer, const char *step) {
    size_t length = strlen(step) + 1;
    if (pointer->length + length >= sizeof pointer->text)
        return;
    memmove(pointer->text + length, pointer->text, pointer->length + 1);
    pointer->text[0] = '/';
    memcpy(pointer->text + 1, step, length - 1);
    pointer->length += length;
}

/* Values do not know their parents, so an error searches for its place. */
static bool find_pointer(const json_t *value, const json_t *culprit, Pointer *pointer) {
    if (value == culprit)
        return true;
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (find_pointer(json_array_get(value, i), culprit, pointer)) {
            char step[24];
            snprintf(step, sizeof step, "%zu", i);
            prepend_step(pointer, step);
            return true;
        }
    }
    const char *key;
    const json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        if (find_pointer(member, culprit, pointer)) {
            prepend_step(pointer, key);
            return true;
        }
    }
    return false;
}

void gltf_report(Gltf *gltf, ErrorCode code, const json_t *culprit, const char *format, ...) {
    if (!gltf_is_sound(gltf))
        return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    Pointer pointer = {0};
    find_pointer(gltf->root, culprit, &pointer);
    const char *mend = code == ERROR_MALFORMED   ? " Export the model again."
                       : code == ERROR_TRUNCATED ? " Send the whole file."
                                                 : "";
    context_fail(
        gltf->context, code, (Place){.file = gltf->source->file.name, .pointer = pointer.text},
        "In the glTF file%s%s, %s.%s", pointer.length ? " at " : "", pointer.text, cause, mend);
}

bool gltf_blame(Gltf *gltf, const json_t *culprit) {
    Error *error = &gltf->context->error;
    Pointer pointer = {0};
    find_pointer(gltf->root, culprit, &pointer);
    snprintf(error->pointer, sizeof error->pointer, "%s", pointer.text);
    return false;
}

/* Some exporters write null for what they leave out. */
static const json_t *member_of(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static const json_t *typed_member(Gltf *gltf, const json_t *object, const char *key, json_type type,
                                  const char *description) {
    const json_t *value = member_of(object, key);
    if (!value || (json_is_false(value) ? JSON_TRUE : json_typeof(value)) == type)
        return value;
    gltf_report(gltf, ERROR_MALFORMED, object, "\"%s\" must be %s", key, description);
    return NULL;
}

bool gltf_require(Gltf *gltf, const json_t *object, const char *key) {
    return member_of(object, key) || gltf_malformed(gltf, object, "\"%s\" is missing", key);
}

const json_t *gltf_object(Gltf *gltf, const json_t *object, const char *key) {
    return typed_member(gltf, object, key, JSON_OBJECT, "an object");
}

const json_t *gltf_array(Gltf *gltf, const json_t *object, const char *key) {
    return typed_member(gltf, object, key, JSON_ARRAY, "an array");
}

const json_t *gltf_extension(Gltf *gltf, const json_t *object, const char *name) {
    return gltf_object(gltf, json_object_get(object, "extensions"), name);
}

const char *gltf_string(Gltf *gltf, const json_t *object, const char *key, const char *fallback) {
    const json_t *value = typed_member(gltf, object, key, JSON_STRING, "a string");
    return value ? json_string_value(value) : fallback;
}

bool gltf_boolean(Gltf *gltf, const json_t *object, const char *key, bool fallback) {
    const json_t *value = typed_member(gltf, object, key, JSON_TRUE, "true or false");
    return value ? json_is_true(value) : fallback;
}

/* All numbers are parsed as reals, since glTF lets 1.0 stand for 1. */
double gltf_number(Gltf *gltf, const json_t *object, const char *key, double fallback) {
    const json_t *value = typed_member(gltf, object, key, JSON_REAL, "a number");
    return value ? json_real_value(value) : fallback;
}

static bool is_whole_below(double number, double limit) {
    return number >= 0 && number < limit && number == floor(number);
}

uint32_t gltf_integer(Gltf *gltf, const json_t *object, const char *key, uint32_t fallback) {
    double number = gltf_number(gltf, object, key, fallback);
    if (is_whole_below(number, 0x1p32))
        return (uint32_t)number;
    gltf_report(gltf, ERROR_MALFORMED, object,
                "\"%s\" must be a whole number from 0 to %u, and is %.15g", key, UINT32_MAX,
                number);
    return fallback;
}

bool gltf_numbers(Gltf *gltf, const json_t *object, const char *key, size_t count, double *values) {
    const json_t *array = gltf_array(gltf, object, key);
    if (!array)
        return false;
    size_t found = 0;
    while (json_is_real(json_array_get(array, found)))
        found++;
    if (found != count || json_array_size(array) != count)
        return gltf_malformed(gltf, array, "there must be %zu numbers", count);
    for (size_t i = 0; i < count; i++)
        values[i] = json_real_value(json_array_get(array, i));
    return true;
}

const char *gltf_name(Gltf *gltf, const json_t *object) {
    const char *name = json_string_value(json_object_get(object, "name"));
    return name && *name ? memory_string(gltf->context, bytes_of_string(name)) : NULL;
}

Item *gltf_item_at(Gltf *gltf, TableKind kind, const json_t *index) {
    const Table *table = &gltf->tables[kind];
    if (!index)
        return NULL;
    if (json_is_real(index) && is_whole_below(json_real_value(index), table->count))
        return &table->items[(size_t)json_real_value(index)];
    /* There is one null, one true and one false in all, so they have no place. */
    const json_t *culprit = json_is_null(index) || json_is_boolean(index) ? NULL : index;
    gltf_report(gltf, ERROR_MALFORMED, culprit, "an index into \"%s\" is not among its %zu items",
                TABLE_NAMES[kind], table->count);
    return NULL;
}

Item *gltf_item(Gltf *gltf, TableKind kind, const json_t *object, const char *key) {
    return gltf_item_at(gltf, kind, member_of(object, key));
}

Item *gltf_required_item(Gltf *gltf, TableKind kind, const json_t *object, const char *key) {
    return gltf_require(gltf, object, key) ? gltf_item(gltf, kind, object, key) : NULL;
}
