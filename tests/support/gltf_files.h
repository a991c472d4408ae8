/* glTF files written inside tests, with ' in place of " so that they need no escapes. */
#pragma once

#include "tests/support/testing.h"

/* Collects a GLB file's binary chunk. Start from `{.context = context}`. */
typedef struct {
    Context *context;
    ARRAY(uint8_t) binary;
    const char *views, *accessors; /* the JSON of those added so far */
    LoadOptions options;
    Files files;
    Bytes written; /* the last file */
} GltfFile;

/* Views and accessors are each numbered in the order in which they are added. `members` is further
 * JSON. */
void gltf_add_view(GltfFile *file, const void *data, size_t size, const char *members);
void gltf_add_accessor(GltfFile *file, const char *members);
/* Adds a view, and an accessor of all of it. */
void gltf_add_array(GltfFile *file, const char *type, int component_type, size_t count,
                    const void *data, size_t size);

#define GLTF_ADD(file, type, width, Component, component_type, ...)                                \
    gltf_add_array(file, type, component_type, COUNT_OF(((Component[]){__VA_ARGS__})) / (width),   \
                   (Component[]){__VA_ARGS__}, sizeof((Component[]){__VA_ARGS__}))

#define gltf_add_vec3s(file, ...) GLTF_ADD(file, "VEC3", 3, float, 5126, __VA_ARGS__)

/* A file whose accessor 0 is the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0). */
GltfFile gltf_with_triangle(Context *context);

#define GLTF_TRIANGLE_MESH "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}]"

/* Writes a GLB file with these further top-level members, and loads it. */
bool gltf_try(GltfFile *file, const char *members, Model *model);
/* Loads these very bytes. */
bool gltf_try_bytes(GltfFile *file, Bytes bytes, Model *model);
/* Fails the test unless the file loads. */
PRINTF_LIKE(2) Model gltf_model(GltfFile *file, const char *format, ...);

/* The file must fail with this code and pointer, and a detail that holds `words`. */
void assert_gltf_fails(GltfFile *file, const char *members, ErrorCode code, const char *pointer,
                       const char *words);

/* Turns each ' into ". */
Bytes gltf_json(Context *context, const char *text);

/* Where an instance's vertex lies in the world. */
#define assert_vertex_at(instance, vertex, ...)                                                    \
    assert_near(vec3_length(vec3_sub(mat4_apply_point(&(instance).world_from_model,                \
                                                      mesh_position((instance).mesh, vertex)),     \
                                     (Vec3){__VA_ARGS__})),                                        \
                0, 1e-3)
