/* An object's triangles as a mesh, with their properties, filaments and paint. */
#pragma once

#include "renderer/formats/threemf/project.h"

/* The finished mesh, in `filament` wherever it has no look of its own. Every use of the object
 * shares its arrays. `settings` may be NULL, and is the same for every use. */
const Mesh *object_mesh(const Package *package, const Project *project, Part *part, Object *object,
                        const ObjectSettings *settings, const Material *filament);
