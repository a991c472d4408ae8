/* Each primitive of a glTF mesh becomes one Mesh. */
#pragma once

#include "renderer/formats/gltf/pose.h"

typedef struct {
    const Mesh *mesh; /* NULL if there is nothing to draw */
    bool is_skinned;  /* so its skin places it, and not its node */
} Primitive;

bool gltf_read_primitive(Gltf *gltf, const json_t *json, Pose pose, Primitive *primitive);
