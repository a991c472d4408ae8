#include "renderer/scene/model.h"

bool model_add_instance(Context *context, Model *model, Instance instance) {
    const Limits *limits = &context->limits;
    const Mesh *mesh = instance.mesh;
    Box placed = mat4_apply_box(&instance.world_from_model, mesh->bounds);
    if (!box_is_empty(mesh->bounds) &&
        !(vec3_is_finite(placed.min) && vec3_is_finite(placed.max))) {
        add_warning(
            context, "non_finite_vertex",
            "An object is left out, because its transform gives coordinates that are NaN or "
            "infinite.");
        return true;
    }
    model->primitive_count += (uint64_t)mesh->triangle_count + mesh->line_count + mesh->point_count;
    if (model->primitive_count > limits->triangles)
        return fail(context, ERROR_TOO_COMPLEX,
                    "The model has more than the limit of %llu triangles, lines and points after "
                    "instancing. Simplify it, or raise the limit on triangles.",
                    (unsigned long long)limits->triangles);
    if (model->instances.count >= limits->instances)
        return fail(context, ERROR_TOO_COMPLEX,
                    "The model has more than the limit of %llu instances. Merge some of them, or "
                    "raise the limit on instances.",
                    (unsigned long long)limits->instances);
    if (!model->derived) {
        model->derived = NEW(context, Derived, 1);
        if (!model->derived)
            return false;
        *model->derived = (Derived){.owner = context->memory};
    }
    return array_push(context, &model->instances, instance);
}

bool model_add_mesh(Context *context, Model *model, const Mesh *mesh, const char *name) {
    Mesh *copy = NEW(context, Mesh, 1);
    if (!copy)
        return false;
    *copy = *mesh;
    Instance instance = {.mesh = copy, .name = name, .world_from_model = MAT4_IDENTITY};
    return mesh_finish(context, copy) && model_add_instance(context, model, instance);
}

Box model_box(const Model *model) {
    Box box = EMPTY_BOX;
    for (size_t i = 0; i < model->instances.count; i++) {
        const Instance *instance = &model->instances.items[i];
        Box placed = mat4_apply_box(&instance->world_from_model, instance->mesh->bounds);
        if (!box_is_empty(placed))
            box = box_include(box_include(box, placed.min), placed.max);
    }
    return box;
}
