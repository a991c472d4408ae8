/* Walks the scene, and places each mesh wherever a node puts it. */
#pragma once

#include "renderer/formats/gltf/document.h"

/* The nodes must be loaded. */
bool gltf_add_instances(Gltf *gltf, Model *model);
