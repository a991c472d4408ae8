#pragma once

#include <stdint.h>

/* What one job may ask for. Each is a setting of the daemon. */
typedef struct {
    uint64_t memory_bytes; /* beyond the input */
    uint64_t inflated_bytes;
    uint64_t files;
    uint64_t triangles; /* after instancing; lines and points count too */
    uint64_t instances;
    uint64_t scene_depth;
    uint64_t model_depth;
    uint64_t picture_side;
    uint64_t texture_side;
    uint64_t views;
    uint64_t dump_vertices;
} Limits;

#define DEFAULT_LIMITS                                                                             \
    ((Limits){.memory_bytes = 2ULL << 30,                                                          \
              .inflated_bytes = 4ULL << 30,                                                        \
              .files = 4096,                                                                       \
              .triangles = 200000000,                                                              \
              .instances = 1000000,                                                                \
              .scene_depth = 64,                                                                   \
              .model_depth = 1024,                                                                 \
              .picture_side = 8192,                                                                \
              .texture_side = 16384,                                                               \
              .views = 360,                                                                        \
              .dump_vertices = 5000000})
