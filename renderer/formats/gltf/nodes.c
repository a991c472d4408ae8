#include "renderer/formats/gltf/nodes.h"

/* Where a count stops, long before it could overflow. */
static const uint64_t HUGE_SUBTREE = 1ULL << 40;

Mat4 mat4_from_trs(Vec3 translation, Vec4 rotation, Vec3 scale) {
    Mat4 turn = vec4_dot(rotation, rotation) > 0 ? mat4_from_quaternion(rotation) : MAT4_IDENTITY;
    return mat4_mul(mat4_translation(translation), mat4_mul(turn, mat4_scaling(scale)));
}

Mat4 mat4_from_columns(const double numbers[16]) {
    Mat4 matrix = MAT4_IDENTITY; /* the last row stays, since glTF's matrices are affine */
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            matrix.m[row][column] = numbers[4 * column + row];
    return matrix;
}

static Mat4 read_transform(Gltf *gltf, const json_t *json) {
    double matrix[16], offset[3] = {0, 0, 0}, turn[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    if (gltf_numbers(gltf, json, "matrix", 16, matrix))
        return mat4_from_columns(matrix);
    gltf_numbers(gltf, json, "translation", 3, offset);
    gltf_numbers(gltf, json, "rotation", 4, turn);
    gltf_numbers(gltf, json, "scale", 3, scale);
    return mat4_from_trs((Vec3){offset[0], offset[1], offset[2]},
                         (Vec4){turn[0], turn[1], turn[2], turn[3]},
                         (Vec3){scale[0], scale[1], scale[2]});
}

Node *gltf_node_at(Gltf *gltf, const json_t *index) {
    Item *item = gltf_item_at(gltf, TABLE_NODES, index);
    return item ? item->loaded : NULL;
}

static bool read_node(Gltf *gltf, const json_t *json, Node *node) {
    node->json = json;
    node->name = gltf_name(gltf, json);
    node->parent_from_node = read_transform(gltf, json);
    const json_t *children = gltf_array(gltf, json, "children");
    if (children)
        node->children = gltf_scratch(gltf, json_array_size(children), sizeof(Node *));
    for (size_t i = 0; node->children && i < json_array_size(children); i++) {
        Node *child = gltf_node_at(gltf, json_array_get(children, i));
        if (!child)
            return false;
        node->children[node->child_count++] = child;
        if (!child->parent)
            child->parent = node;
    }
    return gltf_is_sound(gltf);
}

static bool check_depth(Gltf *gltf, const Node *node, uint64_t depth) {
    if (depth <= gltf->context->limits.model_depth)
        return true;
    gltf_report(gltf, ERROR_TOO_COMPLEX, node->json,
                "nodes are nested deeper than the limit of %llu. Flatten the hierarchy, or raise "
                "the limit on a model's depth",
                (unsigned long long)gltf->context->limits.model_depth);
    return false;
}

/* Visits each node once, however many paths lead to it. */
static bool measure(Gltf *gltf, Node *node, uint64_t depth) {
    if (node->state == NODE_OPEN)
        return gltf_malformed(gltf, node->json, "the node is its own ancestor, in a cycle");
    if (node->state == NODE_MEASURED)
        return true;
    if (!check_depth(gltf, node, depth))
        return false;
    node->state = NODE_OPEN;
    node->subtree_size = node->height = 1;
    for (size_t i = 0; i < node->child_count; i++) {
        Node *child = node->children[i];
        if (!measure(gltf, child, depth + 1))
            return false;
        node->subtree_size = MIN(node->subtree_size + child->subtree_size, HUGE_SUBTREE);
        node->height = MAX(node->height, child->height + 1);
    }
    node->state = NODE_MEASURED;
    return check_depth(gltf, node, node->height);
}

static void place(Node *node, const Mat4 *world_from_parent) {
    node->world_from_node = mat4_mul(*world_from_parent, node->parent_from_node);
    node->state = NODE_PLACED;
    for (size_t i = 0; i < node->child_count; i++)
        if (node->children[i]->parent == node && node->children[i]->state != NODE_PLACED)
            place(node->children[i], &node->world_from_node);
}

bool gltf_load_nodes(Gltf *gltf) {
    const Table *table = &gltf->tables[TABLE_NODES];
    Node *nodes = gltf_scratch(gltf, table->count, sizeof(Node));
    if (!nodes)
        return false;
    for (size_t i = 0; i < table->count; i++)
        table->items[i].loaded = &nodes[i];
    for (size_t i = 0; i < table->count; i++)
        if (!read_node(gltf, table->items[i].json, &nodes[i]))
            return false;
    for (size_t i = 0; i < table->count; i++)
        if (!measure(gltf, &nodes[i], 1))
            return false;
    for (size_t i = 0; i < table->count; i++)
        if (!nodes[i].parent)
            place(&nodes[i], &MAT4_IDENTITY);
    return true;
}
