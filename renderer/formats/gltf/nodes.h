/* The node graph: its shape, checked before anything walks it, and its transforms. */
#pragma once

#include "renderer/formats/gltf/document.h"

typedef struct Node Node;

/* What each item of TABLE_NODES is loaded as. */
struct Node {
    const json_t *json;
    const char *name; /* or NULL */
    Mat4 parent_from_node;
    Node **children;
    size_t child_count;
    /* glTF allows one parent. Some files share a node all the same, and it is then drawn under
     * each. As a joint or a camera it lies under the first. */
    Node *parent;
    Mat4 world_from_node;

    uint64_t subtree_size; /* with a shared node counted each time */
    uint64_t height;
    enum { NODE_UNSEEN, NODE_OPEN, NODE_MEASURED, NODE_PLACED } state;
};

/* Loads every node. Fails for a cycle, or past the limit on depth. */
bool gltf_load_nodes(Gltf *gltf);

/* NULL for a wrong index. */
Node *gltf_node_at(Gltf *gltf, const json_t *index);

/* Scales, then rotates by a quaternion, then translates. */
Mat4 mat4_from_trs(Vec3 translation, Vec4 rotation, Vec3 scale);
/* glTF lists a matrix by columns. */
Mat4 mat4_from_columns(const double numbers[16]);
