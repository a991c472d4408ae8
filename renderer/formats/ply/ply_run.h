/* Records that follow each other with lists of the same lengths. They then have the same size, and
 * each property can be read as a column, with no decisions inside the loop. */
#pragma once

#include "renderer/formats/ply/ply_header.h"

enum { PLY_MAX_RUN = 512 };

typedef struct {
    size_t offset; /* in the record */
    size_t length; /* 1, unless it is a list */
    PlyType type;
} PlyColumn;

typedef struct {
    const uint8_t *data;
    size_t count, stride;
    bool is_swapped;
    PlyColumn columns[PLY_ROLE_COUNT]; /* those that the element has */
} PlyRun;

/* Finds the run at the start of `bytes`, of at most `limit` records. Its count is 0 if the first is
 * not all there. False if that record has a list whose length is no count. */
bool ply_run_find(const PlyElement *element, Bytes bytes, bool is_swapped, uint64_t limit,
                  PlyRun *run);

/* Reads each record's item number `item`, which is 0 unless the property is a list. The values are
 * written `step` apart. */
void ply_run_doubles(const PlyRun *run, PlyRole role, size_t item, double *values, size_t step);
void ply_run_floats(const PlyRun *run, PlyRole role, size_t item, float *values, size_t step);
/* All items of all records, in order. A value that is no index, such as -1, becomes NO_INDEX or
 * another that is past any mesh's vertices. */
void ply_run_indices(const PlyRun *run, PlyRole role, uint32_t *indices);
