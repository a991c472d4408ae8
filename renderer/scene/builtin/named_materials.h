/* The classic Phong materials of the graphics textbooks. */
#pragma once

#include "renderer/scene/material.h"

enum { NAMED_MATERIAL_COUNT = 24 };

/* In snake case, such as "red_plastic". */
const char *named_material_name(size_t index);

/* False for an unknown name. Letter case is ignored, and a space or hyphen is an underscore. */
bool named_material_find(const char *name, Material *material);
