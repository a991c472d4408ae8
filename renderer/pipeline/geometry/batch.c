#include "renderer/pipeline/geometry/batch.h"

typedef struct {
    uint8_t left, right, top, bottom;
} TileRange;

static TileRange tile_range(const Piece *piece) {
    uint32_t tiles = piece->tiles;
    return (TileRange){(uint8_t)tiles, (uint8_t)(tiles >> 8), (uint8_t)(tiles >> 16),
                       (uint8_t)(tiles >> 24)};
}

/* Neighbouring pieces mostly share their tiles, and are then handled together. */
static uint32_t count_alike(const Piece *pieces, size_t first, size_t end) {
    size_t next = first + 1;
    while (next < end && pieces[next].tiles == pieces[first].tiles)
        next++;
    return (uint32_t)(next - first);
}

bool batch_bin(const Frame *frame, Band band, Batch *batch) {
    const Piece *pieces = batch->pieces.items;
    size_t count = batch->pieces.count, across = (size_t)frame->tiles_across;
    size_t tile_count = across * (size_t)band.row_count;
    uint32_t *starts = batch->bin_starts;
    memset(starts, 0, (tile_count + 1) * sizeof *starts);

    for (uint32_t i = 0, alike; i < count; i += alike) {
        TileRange range = tile_range(&pieces[i]);
        alike = count_alike(pieces, i, count);
        for (size_t row = range.top; row <= range.bottom; row++)
            for (size_t column = range.left; column <= range.right; column++)
                starts[row * across + column + 1] += alike;
    }
    /* Each entry becomes its predecessor's start, and grows into its own as the bin fills. */
    uint32_t total = 0;
    for (size_t tile = 1; tile <= tile_count; tile++) {
        uint32_t size = starts[tile];
        starts[tile] = total;
        total += size;
    }
    if (!array_reserve(frame->context, &batch->binned, total))
        return false;
    for (uint32_t i = 0, alike; i < count; i += alike) {
        TileRange range = tile_range(&pieces[i]);
        alike = count_alike(pieces, i, count);
        for (size_t row = range.top; row <= range.bottom; row++)
            for (size_t column = range.left; column <= range.right; column++) {
                uint32_t *cursor = &starts[row * across + column + 1];
                uint32_t *bin = batch->binned.items + *cursor;
                *cursor += alike;
                for (uint32_t j = 0; j < alike; j++)
                    bin[j] = i + j;
            }
    }
    return true;
}
