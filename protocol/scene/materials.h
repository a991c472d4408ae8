#pragma once

#include "protocol/scene/table.h"
#include "protocol/scene/value.h"
#include "renderer/scene/material.h"

typedef struct {
    Value definitions; /* the scene's `materials` */
    Table known;       /* the caller releases it */
} Materials;

/* Checks and makes every material that the scene defines. */
bool materials_define(Materials *materials);

/* The name of one of the scene's materials or of a built-in one, or a definition in place. */
bool read_material(Materials *materials, Value value, const Material **material);
