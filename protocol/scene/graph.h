/* A scene's nodes, as a graph without cycles in which each module stands once. Reading it makes no
 * geometry, so a scene that is too large is refused before anything is spent on it. */
#pragma once

#include "protocol/scene/materials.h"
#include "renderer/scene/model.h"

/* The keys that any node may have. */
#define NODE_KEYS "name", "transform", "material"

/* A node has one of these, in the order of NodeKind. */
#define KIND_KEYS "model", "shape", "mesh", "module", "children"

typedef enum { NODE_MODEL, NODE_SHAPE, NODE_MESH, NODE_MODULE, NODE_CHILDREN } NodeKind;

/* Of a node with its modules expanded. Doubles, since no integer would hold every product. */
typedef struct {
    double instances, primitives;
} Totals;

typedef struct Node Node;

struct Node {
    Value value, list; /* the node's object, and its `children` */
    NodeKind kind;
    const char *label; /* its part of an instance's name */
    Mat4 parent_from_node;
    const Material *material; /* NULL to inherit */

    /* A module's use has one child: its definition. Children that hold nothing are left out. */
    Node **children;
    size_t child_count;
    uint64_t levels_below;
    Totals totals; /* at first a leaf counts as one instance, without primitives */

    /* Set by geometry_load. A leaf has one of `model` and `mesh`. */
    bool is_loaded;
    const Model *model;
    Mesh *mesh;
};

/* Checks all modules, used or not, and gives a node whose children are the scene's `objects`. With
 * `has_names`, siblings that share a label are numbered. The nodes point into `scene`. */
Node *graph_read(const Value *scene, Materials *materials, bool has_names);

/* Makes the totals of a group, or of a module's use, the sum of its children's. */
void node_add_up(Node *node);

static inline bool node_is_leaf(const Node *node) {
    return node->kind != NODE_MODULE && node->kind != NODE_CHILDREN;
}
