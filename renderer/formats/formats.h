/* From a request's files to a model. */
#pragma once

#include "renderer/formats/files.h"
#include "renderer/scene/model.h"

/* All zero is the default. */
typedef struct {
    const char *input_format; /* overrides detection */
    const char *entry;        /* the member of an archive, or the file among several */
    const char *variant;      /* a glTF material variant */
    int plate;                /* of a slicer project, from 1; 0 for all */
    bool exact;               /* keep positions as typed, and names, for dumps and facts */
} LoadOptions;

/* What a reader is given. */
typedef struct {
    File file;
    Files *files;
    const LoadOptions *options;
} Source;

typedef struct {
    const char *name;       /* for `input_format` and the facts */
    const char *extensions; /* in lower case, separated by spaces */
    /* Looks at a bounded part of the content, and claims only what no other format could be. */
    bool (*detect)(Bytes bytes);
    /* Fills a zeroed model, whose `format` is already `name`. */
    bool (*read)(Context *context, const Source *source, Model *model);
} Format;

extern const Format STL_FORMAT, OBJ_FORMAT, PLY_FORMAT, OFF_FORMAT, GLTF_FORMAT, THREEMF_FORMAT,
    AMF_FORMAT, MODULE_FORMAT, MESH_TABLE_FORMAT;

/* Reads `main_file`, or if that is NULL the one model among `files`, unpacking ZIP and gzip on the
 * way. A model with nothing to draw is an error. */
bool model_load(Context *context, Files *files, const File *main_file, const LoadOptions *options,
                Model *model);
