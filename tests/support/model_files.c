#include "tests/support/model_files.h"

#include "renderer/image/raw_texture.h"

static Box exact_box(const Model *model) {
    Box box = EMPTY_BOX;
    for (size_t i = 0; i < model->instances.count; i++) {
        const Instance *instance = &model->instances.items[i];
        const Mesh *mesh = instance->mesh;
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            if (!mesh->is_used || mesh->is_used[vertex])
                box = box_include(box, mat4_apply_point(&instance->world_from_model,
                                                        mesh_position(mesh, vertex)));
    }
    return box;
}

void expect_box(const Model *model, Box wanted, const char *file, int line) {
    Box found = exact_box(model);
    expect_near(vec3_length(vec3_sub(found.min, wanted.min)), 0, 1e-5, file, line);
    expect_near(vec3_length(vec3_sub(found.max, wanted.max)), 0, 1e-5, file, line);
}

const Material *polygon_material(const Mesh *mesh, uint32_t polygon) {
    const Material *material = NULL;
    for (uint32_t i = 0; i < mesh->part_count && mesh->parts[i].first_polygon <= polygon; i++)
        material = mesh->parts[i].material;
    return material ? material : mesh->material;
}

static int byte_from_linear(float value) {
    return (int)lrintf(255 * srgb_from_linear(value));
}

int corner_rgb(const Mesh *mesh, uint32_t triangle, uint32_t corner) {
    const Material *material = polygon_material(mesh, triangle);
    uint32_t index = mesh->colors.values
                         ? mesh_attribute_index(mesh, &mesh->colors, 3 * triangle + corner)
                         : NO_INDEX;
    if (!material && index == NO_INDEX)
        return -1;
    Color base = material ? material->color : COLOR_WHITE;
    Color own = index == NO_INDEX ? COLOR_WHITE : ((const Color *)mesh->colors.values)[index];
    return byte_from_linear(base.r * own.r) << 16 | byte_from_linear(base.g * own.g) << 8 |
           byte_from_linear(base.b * own.b);
}

Bytes image_of(Context *context, const uint32_t *texels, uint32_t count) {
    uint8_t *bytes;
    Texture *texture;
    assert_succeeds(context, raw_texture_create(context, "image", count, 1, &bytes, &texture));
    for (uint32_t i = 0; i < 4 * count; i++)
        bytes[i] = (uint8_t)(texels[i / 4] >> 8 * (i % 4));
    return texture->encoded;
}
