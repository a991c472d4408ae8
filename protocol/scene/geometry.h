/* Gives the leaves of a scene's graph their meshes and models, each of which is made once. */
#pragma once

#include "protocol/scene/graph.h"
#include "protocol/scene/scene.h"

typedef struct {
    const Source *source;
    ModelResolver *stored_models; /* or NULL */

    Table shapes;         /* meshes, by the JSON that describes them */
    Table models_by_name; /* as the scene spells it */
    Table models_by_file; /* by the file's own name, which several spellings may find */
    bool has_terrain, has_other_shapes;
} Geometry;

/* Loads all that is under the node, and makes its totals exact. */
bool geometry_load(Geometry *geometry, Node *node);

/* The meshes and models stay. */
void geometry_release(Context *context, Geometry *geometry);
