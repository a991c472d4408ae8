/* The materials of an OBJ file's libraries. */
#pragma once

#include "renderer/base/text.h"
#include "renderer/formats/common/texture_files.h"

typedef struct {
    Bytes name;
    size_t order;
    Text body;
    bool is_from_blender;
    const Material *material; /* once it has been asked for */
} MtlDefinition;

/* Start from `{.source = source}`. */
typedef struct {
    const Source *source;
    ARRAY(const uint8_t *) loaded; /* the libraries' contents */
    ARRAY(MtlDefinition) definitions;
    bool is_sorted, lacks_library;
    TextureFiles textures;
} MtlLibraries;

/* Takes what follows "mtllib". A library that is missing gives a warning. */
bool mtl_load(Context *context, MtlLibraries *libraries, Bytes names);
/* Once all are loaded. A material that is not defined is NULL. */
bool mtl_find(Context *context, MtlLibraries *libraries, Bytes name, const Material **material);

/* Turns one definition into a material. */
const Material *mtl_read_material(Context *context, MtlLibraries *libraries,
                                  const MtlDefinition *definition);
