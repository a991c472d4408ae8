/* Materials, with their textures and variants. */
#pragma once

#include "renderer/formats/gltf/document.h"

typedef struct {
    const Material *material;
    uint32_t uv_sets[2]; /* the TEXCOORD sets that its maps call 0 and 1 */
    unsigned uv_count;
} Look;

/* Sets `gltf->variant` from the options. */
bool gltf_choose_variant(Gltf *gltf);

/* The primitive's material in the chosen variant. NULL if it has none, or for an error. */
const Look *gltf_look(Gltf *gltf, const json_t *primitive);
