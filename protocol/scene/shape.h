#pragma once

#include "protocol/scene/value.h"
#include "renderer/formats/formats.h"

/* Both fill and finish a zeroed mesh from a node that has a `shape`. */
bool read_shape(const Value *node, const Source *source, Mesh *mesh);
bool read_terrain(const Value *node, const Source *source, Mesh *mesh);
