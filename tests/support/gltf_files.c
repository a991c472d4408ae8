#include "tests/support/gltf_files.h"

#include <stdio.h>
#include <stdlib.h>

static const char *append_item(Context *context, const char *list, const char *members) {
    return memory_format(context, "%s%s{%s}", list ? list : "", list ? ", " : "", members);
}

void gltf_add_view(GltfFile *file, const void *data, size_t size, const char *members) {
    const char *view =
        memory_format(file->context, "'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu%s%s",
                      file->binary.count, size, *members ? ", " : "", members);
    file->views = append_item(file->context, file->views, view);
    size_t padded = roundup(size, 4);
    assert_succeeds(file->context, array_reserve(file->context, &file->binary, padded + 1));
    memcpy(memset(file->binary.items + file->binary.count, 0, padded), data, size);
    file->binary.count += padded;
}

void gltf_add_accessor(GltfFile *file, const char *members) {
    file->accessors = append_item(file->context, file->accessors, members);
}

void gltf_add_array(GltfFile *file, const char *type, int component_type, size_t count,
                    const void *data, size_t size) {
    size_t view = 0;
    for (const char *at = file->views; at && (at = strstr(at, "{'buffer': 0, 'byteOffset'")); at++)
        view++;
    gltf_add_view(file, data, size, "");
    gltf_add_accessor(
        file, memory_format(file->context,
                            "'bufferView': %zu, 'type': '%s', 'componentType': %d, 'count': %zu",
                            view, type, component_type, count));
}

GltfFile gltf_with_triangle(Context *context) {
    GltfFile file = {.context = context};
    gltf_add_vec3s(&file, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    return file;
}

Bytes gltf_json(Context *context, const char *text) {
    char *json = memory_format(context, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return bytes_of_string(json);
}

bool gltf_try_bytes(GltfFile *file, Bytes bytes, Model *model) {
    *model = (Model){0};
    file->written = bytes;
    return model_load(file->context, &file->files, &(File){"model.gltf", bytes}, &file->options,
                      model);
}

bool gltf_try(GltfFile *file, const char *members, Model *model) {
    Context *context = file->context;
    size_t binary_size = file->binary.count;
    Bytes json =
        gltf_json(context, memory_format(context,
                                         "{'asset': {'version': '2.0'}, 'buffers': [{'byteLength': "
                                         "%zu}], 'bufferViews': [%s], 'accessors': [%s], %s}   ",
                                         binary_size, file->views, file->accessors, members));
    json.size -= json.size % 4;
    uint32_t size = 28 + json.size + binary_size;
    uint8_t *glb = NEW(context, uint8_t, size), *to = glb;
    to = mempcpy(to, (uint32_t[]){0x46546C67, 2, size, json.size, 0x4E4F534A}, 20);
    to = mempcpy(to, json.data, json.size);
    to = mempcpy(to, (uint32_t[]){binary_size, 0x004E4942}, 8);
    memcpy(to, file->binary.items, binary_size);
    return gltf_try_bytes(file, (Bytes){glb, size}, model);
}

Model gltf_model(GltfFile *file, const char *format, ...) {
    char *members;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&members, format, arguments) >= 0);
    va_end(arguments);
    Model model;
    bool succeeded = gltf_try(file, members, &model);
    free(members);
    assert_succeeds(file->context, succeeded);
    return model;
}

void assert_gltf_fails(GltfFile *file, const char *members, ErrorCode code, const char *pointer,
                       const char *words) {
    Model model;
    assert_false(gltf_try(file, members, &model));
    assert_string_equal(file->context->error.pointer, pointer);
    expect_error(file->context, code, words, __FILE__, __LINE__);
}
