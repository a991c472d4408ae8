/* Assimp's hierarchy as instances. */
#include <stdlib.h>

#include "renderer/formats/assimp/import.h"
#include "renderer/formats/common/nesting.h"

typedef struct {
    const struct aiNode *node;
    Mat4 world_from_node;
} PlacedNode;

typedef struct {
    const Import *import;
    ARRAY(PlacedNode) nodes;    /* depth first */
    const PlacedNode **by_name; /* for bones, which know their nodes by name */
    const Mesh **meshes;        /* each is converted when a node first uses it */
} Hierarchy;

static bool place_node(Hierarchy *hierarchy, const struct aiNode *node, Mat4 world_from_node,
                       uint64_t depth) {
    Context *context = hierarchy->import->context;
    if (!check_nesting(context, depth, hierarchy->nodes.count) ||
        !array_push(context, &hierarchy->nodes, (PlacedNode){node, world_from_node}))
        return false;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        const struct aiNode *child = node->mChildren[i];
        Mat4 node_from_child = mat4_from_assimp(&child->mTransformation);
        if (!place_node(hierarchy, child, mat4_mul(world_from_node, node_from_child), depth + 1))
            return false;
    }
    return true;
}

static int compare_to_name(const void *name, const void *placed) {
    return strcmp(name, (*(const PlacedNode *const *)placed)->node->mName.data);
}

static int compare_names(const void *a, const void *b) {
    return compare_to_name((*(const PlacedNode *const *)a)->node->mName.data, b);
}

static bool index_names(Hierarchy *hierarchy) {
    size_t count = hierarchy->nodes.count;
    hierarchy->by_name = NEW(hierarchy->import->context, const PlacedNode *, count);
    if (!hierarchy->by_name)
        return false;
    for (size_t i = 0; i < count; i++)
        hierarchy->by_name[i] = &hierarchy->nodes.items[i];
    qsort(hierarchy->by_name, count, sizeof(PlacedNode *), compare_names);
    return true;
}

/* Moves a vertex of the mesh from where it was bound to where the bone now has it. */
static Mat4 skin_matrix(const Hierarchy *hierarchy, const struct aiBone *bone,
                        Mat4 world_from_mesh) {
    const PlacedNode **joint = bsearch(bone->mName.data, hierarchy->by_name, hierarchy->nodes.count,
                                       sizeof(PlacedNode *), compare_to_name);
    Mat4 bone_from_mesh = mat4_from_assimp(&bone->mOffsetMatrix), mesh_from_world;
    /* Assimp gives zeros where a Collada skin leaves out its optional bind shape matrix. */
    if (!joint || mat4_determinant3(bone_from_mesh) == 0 ||
        !mat4_invert(world_from_mesh, &mesh_from_world))
        return MAT4_IDENTITY;
    return mat4_mul(mesh_from_world, mat4_mul((*joint)->world_from_node, bone_from_mesh));
}

static const Mesh *convert_mesh(const Hierarchy *hierarchy, const struct aiMesh *original,
                                Mat4 world_from_mesh) {
    Context *context = hierarchy->import->context;
    Mat4 *skin_matrices = NEW(context, Mat4, original->mNumBones);
    if (!skin_matrices)
        return NULL;
    for (unsigned i = 0; i < original->mNumBones; i++)
        skin_matrices[i] = skin_matrix(hierarchy, original->mBones[i], world_from_mesh);
    const Mesh *mesh = assimp_convert_mesh(hierarchy->import, original, skin_matrices);
    memory_free(context, skin_matrices);
    return mesh;
}

static bool add_instances(Hierarchy *hierarchy, const PlacedNode *placed, Model *model) {
    Context *context = hierarchy->import->context;
    const struct aiScene *scene = hierarchy->import->scene;
    const struct aiNode *node = placed->node;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        unsigned index = node->mMeshes[i];
        const struct aiMesh *original = index < scene->mNumMeshes ? scene->mMeshes[index] : NULL;
        if (!original || !original->mVertices)
            continue;
        if (!hierarchy->meshes[index])
            hierarchy->meshes[index] = convert_mesh(hierarchy, original, placed->world_from_node);
        Instance instance = {.mesh = hierarchy->meshes[index],
                             .name = memory_string(context, bytes_of_string(node->mName.data)),
                             .world_from_model = placed->world_from_node};
        if (!instance.mesh || !instance.name || !model_add_instance(context, model, instance))
            return false;
    }
    return true;
}

bool assimp_convert_nodes(const Import *import, Mat4 world_from_root, Model *model) {
    Context *context = import->context;
    Hierarchy hierarchy = {.import = import,
                           .meshes = NEW_ZEROED(context, const Mesh *, import->scene->mNumMeshes)};
    if (!hierarchy.meshes ||
        !place_node(&hierarchy, import->scene->mRootNode, world_from_root, 0) ||
        !index_names(&hierarchy))
        return false;
    for (size_t i = 0; i < hierarchy.nodes.count; i++)
        if (!add_instances(&hierarchy, &hierarchy.nodes.items[i], model))
            return false;
    memory_free(context, hierarchy.nodes.items);
    memory_free(context, hierarchy.by_name);
    memory_free(context, hierarchy.meshes);
    return true;
}
