/* What a PLY header declares, with each property known by what it means to us. */
#pragma once

#include "renderer/base/text.h"

/* Name, C type, and the two spellings. */
#define PLY_TYPES(X)                                                                               \
    X(PLY_INT8, int8_t, "char", "int8")                                                            \
    X(PLY_UINT8, uint8_t, "uchar", "uint8")                                                        \
    X(PLY_INT16, int16_t, "short", "int16")                                                        \
    X(PLY_UINT16, uint16_t, "ushort", "uint16")                                                    \
    X(PLY_INT32, int32_t, "int", "int32")                                                          \
    X(PLY_UINT32, uint32_t, "uint", "uint32")                                                      \
    X(PLY_INT64, int64_t, "long", "int64")                                                         \
    X(PLY_UINT64, uint64_t, "ulong", "uint64")                                                     \
    X(PLY_FLOAT32, float, "float", "float32")                                                      \
    X(PLY_FLOAT64, double, "double", "float64")

typedef enum {
#define X(name, Type, spelling, other_spelling) name,
    PLY_TYPES(X)
#undef X
        PLY_TYPE_COUNT
} PlyType;

extern const uint8_t PLY_TYPE_SIZES[PLY_TYPE_COUNT];

typedef enum {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NORMAL_X,
    PLY_NORMAL_Y,
    PLY_NORMAL_Z,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_ALPHA,
    PLY_SPLAT_RED,
    PLY_SPLAT_GREEN,
    PLY_SPLAT_BLUE, /* of Gaussian splats */
    PLY_U,
    PLY_V,
    PLY_EDGE_FROM,
    PLY_EDGE_TO,
    PLY_TEXTURE_NUMBER,
    PLY_CORNERS, /* this and the next are lists */
    PLY_CORNER_UVS,
    PLY_UNUSED,
    PLY_ROLE_COUNT
} PlyRole;

typedef struct {
    PlyRole role;
    bool is_list;
    PlyType type, length_type; /* as they are stored: for a text, once it is parsed into doubles */
} PlyProperty;

typedef enum { PLY_VERTICES, PLY_FACES, PLY_STRIPS, PLY_EDGES, PLY_OTHERS } PlyElementKind;

typedef struct {
    PlyElementKind kind;
    Bytes name;
    uint64_t count;
    ARRAY(PlyProperty) properties;
    bool has[PLY_ROLE_COUNT];
    float full_color; /* the value of a full channel, or 0 if the type does not tell */
} PlyElement;

typedef struct {
    bool is_text, is_swapped; /* the bytes are not in this machine's order */
    ARRAY(PlyElement) elements;
    uint64_t vertex_count;
    ARRAY(Bytes) texture_names;
} PlyHeader;

bool ply_detect(Bytes bytes);
/* Leaves the cursor on the body's first byte. Refuses counts that the body cannot hold. */
bool ply_read_header(Text *text, PlyHeader *header);
