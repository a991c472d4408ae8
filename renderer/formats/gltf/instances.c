#include "renderer/formats/gltf/instances.h"

#include "renderer/formats/gltf/nodes.h"
#include "renderer/formats/gltf/primitives.h"

/* What an item of TABLE_MESHES is loaded as: the primitives that have something to draw. */
typedef struct {
    const char *name;
    Pose pose;
    size_t count;
    Primitive primitives[];
} PosedMesh;

static bool read_inverse_bind(Gltf *gltf, const Accessor *accessor, size_t joint,
                              Mat4 *joint_from_bind) {
    *joint_from_bind = MAT4_IDENTITY;
    if (!accessor)
        return gltf_is_sound(gltf);
    if (!accessor_check(gltf, accessor, 16, 16, joint + 1))
        return false;
    float values[16];
    double numbers[16];
    accessor_read(accessor, joint, values);
    for (int i = 0; i < 16; i++)
        numbers[i] = values[i];
    *joint_from_bind = mat4_from_columns(numbers);
    return true;
}

/* NULL if the node has none, or for an error. */
static const Skin *load_skin(Gltf *gltf, const json_t *node) {
    Item *item = gltf_item(gltf, TABLE_SKINS, node, "skin");
    if (!item || item->loaded)
        return item ? item->loaded : NULL;
    const json_t *joints = gltf_array(gltf, item->json, "joints");
    const Accessor *inverse_binds = gltf_accessor(gltf, item->json, "inverseBindMatrices");
    size_t count = json_array_size(joints);
    Skin *skin = count ? gltf_scratch(gltf, 1, sizeof(Skin) + count * sizeof(Mat4)) : NULL;
    Mat4 skin_from_world = MAT4_IDENTITY;
    for (size_t i = 0; skin && i < count; i++) {
        const Node *joint = gltf_node_at(gltf, json_array_get(joints, i));
        Mat4 joint_from_bind;
        if (!joint || !read_inverse_bind(gltf, inverse_binds, i, &joint_from_bind))
            return NULL;
        Mat4 world_from_bind = mat4_mul(joint->world_from_node, joint_from_bind);
        if (i == 0 && mat4_invert(world_from_bind, &skin_from_world))
            skin->world_from_skin = world_from_bind;
        else if (i == 0)
            skin->world_from_skin = skin_from_world = MAT4_IDENTITY;
        skin->skin_from_bind[skin->joint_count++] = mat4_mul(skin_from_world, world_from_bind);
    }
    return item->loaded = skin;
}

/* Nodes share a mesh as long as they pose it alike. NULL is an error. */
static const PosedMesh *load_mesh(Gltf *gltf, Item *item, const json_t *node) {
    Pose pose = {gltf_array(gltf, node, "weights"), load_skin(gltf, node)};
    if (!pose.weights)
        pose.weights = gltf_array(gltf, item->json, "weights");
    PosedMesh *mesh = item->loaded;
    if (mesh && mesh->pose.skin == pose.skin &&
        (mesh->pose.weights == pose.weights || json_equal(mesh->pose.weights, pose.weights))) {
        mesh->pose = pose;
        return mesh;
    }

    const json_t *primitives = gltf_array(gltf, item->json, "primitives");
    const char *name = mesh ? mesh->name : gltf_name(gltf, item->json);
    memory_free(gltf->context, mesh);
    mesh = item->loaded =
        gltf_scratch(gltf, 1, sizeof *mesh + json_array_size(primitives) * sizeof(Primitive));
    if (!mesh)
        return NULL;
    *mesh = (PosedMesh){.name = name, .pose = pose};
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        if (!gltf_read_primitive(gltf, json_array_get(primitives, i), pose,
                                 &mesh->primitives[mesh->count]))
            return NULL;
        mesh->count += mesh->primitives[mesh->count].mesh != NULL;
    }
    return mesh;
}

static bool place_mesh(Gltf *gltf, const PosedMesh *mesh, const char *name,
                       const Mat4 *world_from_node, Model *model) {
    for (size_t i = 0; i < mesh->count; i++) {
        Primitive primitive = mesh->primitives[i];
        Instance instance = {.mesh = primitive.mesh,
                             .name = name ? name : mesh->name,
                             .world_from_model = primitive.skin ? primitive.skin->world_from_skin
                                                                : *world_from_node};
        if (!model_add_instance(gltf->context, model, instance))
            return false;
    }
    return true;
}

/* EXT_mesh_gpu_instancing: each copy has a transform of its own, inside the node's. */
static bool place_copies(Gltf *gltf, const PosedMesh *mesh, const char *name,
                         const Mat4 *world_from_node, const json_t *attributes, Model *model) {
    enum { TRANSLATION, ROTATION, SCALE, PART_COUNT };
    const Accessor *parts[PART_COUNT] = {gltf_accessor(gltf, attributes, "TRANSLATION"),
                                         gltf_accessor(gltf, attributes, "ROTATION"),
                                         gltf_accessor(gltf, attributes, "SCALE")};
    uint32_t count = 1;
    for (int part = 0; part < PART_COUNT; part++)
        count = parts[part] ? MAX(count, parts[part]->count) : count;
    for (int part = 0; part < PART_COUNT; part++) {
        unsigned width = part == ROTATION ? 4 : 3;
        if (parts[part] && !accessor_check(gltf, parts[part], width, width, count))
            return false;
    }
    for (size_t i = 0; mesh->count && i < count; i++) {
        float trs[PART_COUNT][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (int part = 0; part < PART_COUNT; part++)
            if (parts[part])
                accessor_read(parts[part], i, trs[part]);
        const float *offset = trs[TRANSLATION], *turn = trs[ROTATION], *scale = trs[SCALE];
        Mat4 node_from_copy = mat4_from_trs((Vec3){offset[0], offset[1], offset[2]},
                                            (Vec4){turn[0], turn[1], turn[2], turn[3]},
                                            (Vec3){scale[0], scale[1], scale[2]});
        Mat4 world_from_copy = mat4_mul(*world_from_node, node_from_copy);
        if (!place_mesh(gltf, mesh, name, &world_from_copy, model))
            return false;
    }
    return gltf_is_sound(gltf);
}

static bool add_mesh_of(Gltf *gltf, const Node *node, const Mat4 *world_from_node, Model *model) {
    Item *item = gltf_item(gltf, TABLE_MESHES, node->json, "mesh");
    const PosedMesh *mesh = item ? load_mesh(gltf, item, node->json) : NULL;
    const json_t *copies = gltf_object(
        gltf, gltf_extension(gltf, node->json, "EXT_mesh_gpu_instancing"), "attributes");
    if (!mesh || !gltf_is_sound(gltf))
        return gltf_is_sound(gltf);
    return copies ? place_copies(gltf, mesh, node->name, world_from_node, copies, model)
                  : place_mesh(gltf, mesh, node->name, world_from_node, model);
}

static bool add_subtree(Gltf *gltf, const Node *node, const Mat4 *world_from_parent, Model *model) {
    if (!gltf_boolean(gltf, gltf_extension(gltf, node->json, "KHR_node_visibility"), "visible",
                      true))
        return true;
    Mat4 world_from_node = mat4_mul(*world_from_parent, node->parent_from_node);
    if (!add_mesh_of(gltf, node, &world_from_node, model))
        return false;
    for (size_t i = 0; i < node->child_count; i++)
        if (!add_subtree(gltf, node->children[i], &world_from_node, model))
            return false;
    return true;
}

/* `visits` counts the nodes that have been walked. Shared nodes can double them at each level. */
static bool add_root(Gltf *gltf, const Node *root, uint64_t *visits, Model *model) {
    uint64_t limit = gltf->context->limits.instances;
    *visits += root->subtree_size;
    if (*visits <= limit + gltf->tables[TABLE_NODES].count)
        return add_subtree(gltf, root, &MAT4_IDENTITY, model);
    gltf_report(gltf, ERROR_TOO_COMPLEX, root->json,
                "shared nodes multiply to more than the limit of %llu instances. Merge some of "
                "them, or raise the limit on instances",
                (unsigned long long)limit);
    return false;
}

/* A file with no scene is a library. All that it holds is shown. */
static bool add_everything(Gltf *gltf, Model *model) {
    const Table *nodes = &gltf->tables[TABLE_NODES], *meshes = &gltf->tables[TABLE_MESHES];
    uint64_t visits = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->items[i].loaded;
        if (!node->parent && !add_root(gltf, node, &visits, model))
            return false;
    }
    for (size_t i = 0; nodes->count == 0 && i < meshes->count; i++) {
        const PosedMesh *mesh = load_mesh(gltf, &meshes->items[i], NULL);
        if (!mesh || !place_mesh(gltf, mesh, NULL, &MAT4_IDENTITY, model))
            return false;
    }
    return true;
}

bool gltf_add_instances(Gltf *gltf, Model *model) {
    const Table *scenes = &gltf->tables[TABLE_SCENES];
    if (scenes->count == 0)
        return add_everything(gltf, model);
    const Item *scene = gltf_item(gltf, TABLE_SCENES, gltf->root, "scene");
    const json_t *roots = gltf_array(gltf, (scene ? scene : scenes->items)->json, "nodes");
    uint64_t visits = 0;
    for (size_t i = 0; i < json_array_size(roots); i++) {
        const Node *root = gltf_node_at(gltf, json_array_get(roots, i));
        if (!root || !add_root(gltf, root, &visits, model))
            return false;
    }
    return gltf_is_sound(gltf);
}
