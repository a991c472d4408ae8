/* The coordinate spaces of a convention, made from the two matrices that the picture uses. */
#pragma once

#include "protocol/dump/json_text.h"
#include "protocol/options/options.h"

/* Both conventions begin alike, under their own names. The spaces after these are divided by w. */
enum {
    SPACE_MODEL,
    SPACE_WORLD,
    SPACE_EYE,
    SPACE_HOMOGENEOUS,
    SPACE_FIRST_DIVIDED,
    MAX_SPACES = 7
};

typedef struct {
    const char *name;
    Mat4 from_previous; /* from SPACE_EYE on; each instance has its own for the world */
    bool is_selected;
} Space;

typedef struct {
    Convention convention;
    const char *convention_name;
    Space items[MAX_SPACES];
    size_t count;
    Mat4 homogeneous_from_clip; /* from OpenGL's clip coordinates to SPACE_HOMOGENEOUS */
} Spaces;

/* Fails if the options select a space that the convention lacks. */
bool spaces_init(Context *context, const DumpOptions *options, const Camera *camera, uint32_t width,
                 uint32_t height, Spaces *spaces);

/* How the vertices of one instance get to one space, and are written there. */
typedef struct {
    const Mesh *mesh;
    Mat4 space_from_model;
    bool is_as_typed, is_divided, is_on_grid;
    VectorFormat format;
} Route;

/* One for each space. */
void spaces_route(const Spaces *spaces, const Instance *instance, Route routes[MAX_SPACES]);

/* NAN where the vertex has no place in that space. */
Vec4 route_vertex(const Route *route, uint32_t vertex);
