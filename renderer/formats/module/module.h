/* Module files (.mod): parsed into a graph in which each file stands once, and then expanded. */
#pragma once

#include "renderer/formats/formats.h"

typedef struct Module Module;

/* A primitive or a submodule, under the matrix and colour that were current at its command. */
typedef struct {
    const Mesh *mesh; /* NULL for a submodule */
    const Module *module;
    Mat4 local;
    Material *material; /* NULL to inherit the colour */
    const char *label;  /* "polygon:12", after its line; NULL unless LoadOptions.exact */
} Element;

struct Module {
    const char *file_name;
    ARRAY(Element) elements;        /* each draws something */
    uint64_t instances, primitives; /* once expanded; never past their limits */
    uint64_t height;                /* the longest chain of loadmod that starts here */
    const Module *loaded_by;        /* while it is being parsed */
    bool is_parsed;
};

/* Parses the source's file and all that it loads. Refuses cycles and what would expand past a
 * limit. */
const Module *module_parse(Context *context, const Source *source);

/* Whether the first command is one of a module file. */
bool module_detect(Bytes bytes);

/* Replaces a submodule of one element by that element. Every module that expansion meets then
 * branches, so its work is linear in the instances however deep they lie. */
bool element_absorb(Context *context, Element *element);

/* Whether its numbers are small enough to draw with. */
bool module_matrix_is_sound(const Mat4 *matrix);
