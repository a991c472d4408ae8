/* One file on its way through Assimp, and the steps that turn the result into a model. */
#pragma once

#include "renderer/formats/assimp/library.h"
#include "renderer/formats/formats.h"

typedef struct {
    Context *context;
    const AssimpLibrary *library;
    const Source *source;
    const char *format;
    const struct aiScene *scene;
    const Material **materials; /* one for each of the scene's; NULL where the file gave none */
} Import;

/* Sets `scene`, which the caller releases. Assimp picks its reader by `extension`, and can open
 * the request's files and no others. */
bool assimp_import_scene(Import *import, Bytes extension);

/* Sets `materials`. */
bool assimp_convert_materials(Import *import);

/* Adds an instance for each mesh of each node. The model holds no pointer into the scene. */
bool assimp_convert_nodes(const Import *import, Mat4 world_from_root, Model *model);

/* A finished copy. A mesh with bones is posed by `skin_matrices`, one for each. */
const Mesh *assimp_convert_mesh(const Import *import, const struct aiMesh *original,
                                const Mat4 *skin_matrices);

static inline Mat4 mat4_from_assimp(const struct aiMatrix4x4 *a) {
    return (Mat4){{{a->a1, a->a2, a->a3, a->a4},
                   {a->b1, a->b2, a->b3, a->b4},
                   {a->c1, a->c2, a->c3, a->c4},
                   {a->d1, a->d2, a->d3, a->d4}}};
}
