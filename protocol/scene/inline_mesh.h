#pragma once

#include "protocol/scene/value.h"
#include "renderer/scene/mesh.h"

/* Fills and finishes a zeroed mesh from a node's `mesh`. */
bool read_inline_mesh(Value object, bool exact, Mesh *mesh);
