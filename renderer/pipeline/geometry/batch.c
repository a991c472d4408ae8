#include "renderer/pipeline/geometry/batch.h"

/* Counts the piece in each of its tiles and, given `binned`, lists it there. */
static inline void add_to_tiles(const Piece *piece, uint32_t index, size_t across, uint32_t *counts,
                                uint32_t *binned) {
    size_t left = piece->tiles & 255, right = piece->tiles >> 8 & 255;
    size_t top = piece->tiles >> 16 & 255, bottom = piece->tiles >> 24;
    size_t column = left, row = top;
    /* One loop, and so one branch, which most pieces leave after a single tile. */
    do {
        uint32_t place = counts[row * across + column]++;
        if (binned)
            binned[place] = index;
        row += column == right;
        column = column == right ? left : column + 1;
    } while (row <= bottom);
}

bool batch_bin(const Frame *frame, Band band, Batch *batch) {
    const Piece *pieces = batch->pieces.items;
    size_t count = batch->pieces.count, across = (size_t)frame->tiles_across;
    size_t tile_count = across * (size_t)band.row_count;
    uint32_t *ends = batch->bin_starts + 1;
    memset(batch->bin_starts, 0, (tile_count + 1) * sizeof *ends);
    for (uint32_t i = 0; i < count; i++)
        add_to_tiles(&pieces[i], i, across, ends, NULL);

    /* Each count becomes its bin's start, and grows into the bin's end as that fills. */
    uint32_t total = 0;
    for (size_t tile = 0; tile < tile_count; tile++) {
        uint32_t size = ends[tile];
        ends[tile] = total;
        total += size;
    }
    if (!array_reserve(frame->context, &batch->binned, total))
        return false;
    for (uint32_t i = 0; i < count; i++)
        add_to_tiles(&pieces[i], i, across, ends, batch->binned.items);
    return true;
}
