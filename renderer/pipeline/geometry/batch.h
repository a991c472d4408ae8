/* A stretch of primitives on its way from projection to rasterization. */
#pragma once

#include "renderer/pipeline/frame.h"

/* What is left of a primitive on the screen: a triangle, clockwise, in units and nearness. A line
 * is two of them. A point has its centre first, and then the corners of its box. */
typedef struct {
    int32_t x0, y0;
    float z0;
    uint32_t value; /* for the samples that it wins */
    int32_t x1, y1;
    float z1;
    uint32_t tiles; /* a byte each: the first and last column, then the first and last row */
    int32_t x2, y2;
    float z2;
    uint32_t kind; /* the PrimitiveKind that it came from */
} Piece;

/* The rows of tiles that are being drawn. */
typedef struct {
    int first_row, row_count;
} Band;

typedef struct {
    uint32_t first_id, end_id;
    bool is_translucent; /* it takes only those of its primitives that are */

    ARRAY(Piece) pieces;
    /* The band's tile t has the pieces binned[bin_starts[t]] up to binned[bin_starts[t + 1]]. */
    uint32_t *bin_starts;
    ARRAY(uint32_t) binned;
} Batch;

/* Sorts the pieces by tile, keeping their order within each. */
bool batch_bin(const Frame *frame, Band band, Batch *batch);
