#pragma once

#include "renderer/formats/gltf/document.h"

/* Reads what glTF calls a textureInfo. `uv_set` is the number of a TEXCOORD attribute. An image
 * that is missing or unreadable gives a warning, and a map with no texture. */
TextureMap gltf_texture_map(Gltf *gltf, const json_t *info);
