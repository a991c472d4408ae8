/* Each primitive of a glTF mesh becomes one Mesh. */
#pragma once

#include "renderer/formats/gltf/pose.h"

typedef struct {
    const Mesh *mesh; /* NULL if there is nothing to draw */
    const Skin *skin; /* places the mesh instead of its node; or NULL */
} Primitive;

bool gltf_read_primitive(Gltf *gltf, const json_t *json, Pose pose, Primitive *primitive);
