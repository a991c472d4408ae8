#include "protocol/scene/geometry.h"

#include <stdio.h>

#include "protocol/scene/inline_mesh.h"
#include "protocol/scene/named_file.h"
#include "protocol/scene/shape.h"

/* Models */

static bool load_file(Geometry *geometry, Context *context, const File *file, const Model **model) {
    *model = table_find(&geometry->models_by_file, bytes_of_string(file->name));
    if (*model)
        return true;
    LoadOptions options = {.exact = geometry->source->options->exact};
    Model *loaded = NEW_ZEROED(context, Model, 1);
    *model = loaded;
    return loaded && model_load(context, geometry->source->files, file, &options, loaded) &&
           table_add(context, &geometry->models_by_file, bytes_of_string(file->name), loaded);
}

static bool is_model_id(const char *name) {
    return strlen(name) == 64 && strspn(name, "0123456789abcdef") == 64;
}

static bool load_stored(const Geometry *geometry, const Value *id, const Model **model) {
    ModelResolver *resolver = geometry->stored_models;
    const char *text = json_string_value(id->json);
    if (resolver &&
        !resolver->find(id->context, resolver, text, geometry->source->options->exact, model))
        return false;
    return *model || value_fail_as(id, ERROR_MISSING_FILE,
                                   "No stored model has the id %s. Upload it to /v1/models first, "
                                   "or send its file with the scene.",
                                   text);
}

static bool load_model(Geometry *geometry, Node *node) {
    Value name = value_member(&node->value, "model");
    const char *text = json_string_value(name.json);
    node->model = table_find(&geometry->models_by_name, bytes_of_string(text));
    if (node->model)
        return true;
    File file;
    if (!find_named_file(&name, geometry->source, &file))
        return false;
    bool is_loaded =
        !file.name && is_model_id(text)
            ? load_stored(geometry, &name, &node->model)
            : expect_file(&name, file) && load_file(geometry, name.context, &file, &node->model);
    return is_loaded &&
           table_add(name.context, &geometry->models_by_name, bytes_of_string(text), node->model);
}

/* Shapes */

typedef struct {
    char text[8192];
    size_t size;
} ShapeKey;

/* The node's JSON without what places it. False if that is too long to be worth comparing. */
static bool describe_shape(const Value *node, ShapeKey *key) {
    json_t *shape = json_copy((json_t *)node->json);
    for (const char *const *name = NAMES(NODE_KEYS); *name; name++)
        json_object_del(shape, *name);
    key->size = json_is_array(json_object_get(shape, "heights"))
                    ? 0
                    : json_dumpb(shape, key->text, sizeof key->text, JSON_SORT_KEYS);
    json_decref(shape);
    return key->size > 0 && key->size <= sizeof key->text;
}

static bool load_shape(Geometry *geometry, Node *node) {
    Context *context = node->value.context;
    const char *kind = json_string_value(json_object_get(node->value.json, "shape"));
    *(strcmp(kind, "terrain") == 0 ? &geometry->has_terrain : &geometry->has_other_shapes) = true;
    ShapeKey key;
    bool has_key = describe_shape(&node->value, &key);
    Bytes name = {(const uint8_t *)key.text, key.size};
    if (has_key && (node->mesh = table_find(&geometry->shapes, name)))
        return true;
    Mesh *mesh = NEW_ZEROED(context, Mesh, 1);
    node->mesh = mesh;
    return mesh && read_shape(&node->value, geometry->source, mesh) &&
           (!has_key || table_add(context, &geometry->shapes, name, mesh));
}

static bool load_inline_mesh(const Geometry *geometry, Node *node) {
    Mesh *mesh = NEW_ZEROED(node->value.context, Mesh, 1);
    node->mesh = mesh;
    return mesh && read_inline_mesh(value_member(&node->value, "mesh"),
                                    geometry->source->options->exact, mesh);
}

static bool load_leaf(Geometry *geometry, Node *node) {
    if (node->kind == NODE_MODEL) {
        if (!load_model(geometry, node))
            return false;
        node->totals = (Totals){node->model->instances.count, node->model->primitive_count};
        return true;
    }
    if (!(node->kind == NODE_SHAPE ? load_shape(geometry, node) : load_inline_mesh(geometry, node)))
        return false;
    const Mesh *mesh = node->mesh;
    node->totals.primitives = (double)mesh->triangle_count + mesh->line_count + mesh->point_count;
    return true;
}

/* A reader of files knows nothing of the scene, so its errors get the node's pointer here. */
static bool blame(const Node *node) {
    Error *error = &node->value.context->error;
    if (!error->pointer[0]) {
        snprintf(error->pointer, sizeof error->pointer, "%s", value_pointer(&node->value).text);
        utf8_repair(error->pointer);
    }
    return false;
}

bool geometry_load(Geometry *geometry, Node *node) {
    if (node->is_loaded)
        return true;
    node->is_loaded = true;
    if (node_is_leaf(node))
        return load_leaf(geometry, node) || blame(node);
    for (size_t i = 0; i < node->child_count; i++)
        if (!geometry_load(geometry, node->children[i]))
            return false;
    node_add_up(node);
    return true;
}

void geometry_release(Context *context, Geometry *geometry) {
    table_release(context, &geometry->shapes);
    table_release(context, &geometry->models_by_name);
    table_release(context, &geometry->models_by_file);
}
