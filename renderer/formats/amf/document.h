/* An AMF file as its XML has it. Ids are not yet followed, and a colour may be NO_COLOR. */
#pragma once

#include "renderer/formats/common/mesh_builder.h"
#include "renderer/formats/formats.h"

typedef struct {
    const char *id;
    Color color;
} AmfMaterial;

typedef struct {
    const char *material_id; /* or NULL */
    uint32_t color_index;    /* in its object's `colors` */
} AmfVolume;

typedef struct {
    const char *id;
    Mat4 parent_from_node;
} AmfInstance;

/* An object or a constellation. */
typedef struct {
    const char *id;
    Color color;
    Mesh mesh; /* only its positions, until it is finished */
    IndexArray corners, corner_colors;
    ColorArray colors; /* of volumes, vertices and triangles */
    ARRAY(AmfVolume) volumes;
    ARRAY(AmfInstance) instances;
    bool is_member; /* of a constellation, and so drawn only through that */
} AmfNode;

typedef struct {
    const char *unit;
    ARRAY(AmfNode) nodes;
    ARRAY(AmfMaterial) materials;
    uint64_t placed_count;
} AmfDocument;

AmfDocument *amf_parse(Context *context, const Source *source);
