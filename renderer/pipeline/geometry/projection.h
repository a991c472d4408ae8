/* The divide, and snapping to the grid: from homogeneous corners to the pieces of a batch. */
#pragma once

#include "renderer/pipeline/geometry/vertices.h"

enum { PREFETCH_BYTES = 2048 };

/* Where pieces go. */
typedef struct {
    const Frame *frame;
    Batch *batch;
    int first_row;              /* of tiles */
    int32_t right, top, bottom; /* the band's last and first steps; its left is 0 */
    bool keeps_clockwise, keeps_counterclockwise;
} Projector;

/* One piece in each lane. */
typedef struct {
    Ints x[3], y[3];
    Floats z[3];
    Ints tiles;
    unsigned kept; /* the lanes that may cover a sample */
} Pieces;

/* Lanes in front of the near plane, behind the far one or outside the guard band are left out of
 * `is_inside`, and so is NaN. */
KERNEL_INLINE Triples divide(Homogeneous corner, Ints *is_inside) {
    Triples point = triples_scale((Triples){{corner.x, corner.y, corner.z}}, 1 / corner.w);
    *is_inside &= (lanes_abs(point.x - GUARD_CENTER) < GUARD_RADIUS) &
                  (lanes_abs(point.y - GUARD_CENTER) < GUARD_RADIUS) & (corner.z >= 0) &
                  (corner.z <= corner.w);
    return point;
}

/* Twice the signed area, positive if clockwise. Its sign is exact: where a float may have
 * cancelled, the true value is small enough for wrapping integers to give it. */
KERNEL_INLINE Floats doubled_area(const Ints x[3], const Ints y[3]) {
    Words x1 = (Words)x[1] - (Words)x[0], y1 = (Words)y[1] - (Words)y[0];
    Words x2 = (Words)x[2] - (Words)x[0], y2 = (Words)y[2] - (Words)y[0];
    Floats rough =
        to_floats((Ints)x1) * to_floats((Ints)y2) - to_floats((Ints)x2) * to_floats((Ints)y1);
    return lanes_select(lanes_abs(rough) < 0x1p30F, to_floats((Ints)(x1 * y2 - x2 * y1)), rough);
}

/* The first and last step that the corners enclose. */
KERNEL_INLINE Ints first_step(const Ints corners[3]) {
    Ints least = ints_min(ints_min(corners[0], corners[1]), corners[2]);
    return (Ints)((Words)least + ((1 << STEP_SHIFT) - 1)) >> STEP_SHIFT;
}

KERNEL_INLINE Ints last_step(const Ints corners[3]) {
    return ints_max(ints_max(corners[0], corners[1]), corners[2]) >> STEP_SHIFT;
}

/* Finds each piece's tiles, and keeps those of `lanes` that have any. */
KERNEL_INLINE void locate_pieces(const Projector *projector, Pieces *pieces, Ints lanes) {
    Ints left = ints_max(first_step(pieces->x), ints_of(0));
    Ints right = ints_min(last_step(pieces->x), ints_of(projector->right));
    Ints top = ints_max(first_step(pieces->y), ints_of(projector->top));
    Ints bottom = ints_min(last_step(pieces->y), ints_of(projector->bottom));
    pieces->kept = mask_bits(lanes & (left <= right) & (top <= bottom));
    Words rows = (Words)((top >> TILE_SHIFT) - projector->first_row) |
                 (Words)((bottom >> TILE_SHIFT) - projector->first_row) << 8;
    pieces->tiles =
        (Ints)((Words)(left >> TILE_SHIFT) | (Words)(right >> TILE_SHIFT) << 8 | rows << 16);
}

/* An edge function in steps, a x + b y + c, which is not negative on the inside. */
typedef struct {
    Ints a, b, c;
} Edge;

/* From corner i to the next, with x and y counted from a given step. `c` wraps if that is far away.
 * A corner is so many steps and some units, and the units' part may be rounded down, since the rest
 * of the function is a whole number. A sample on the edge belongs to a top or left one. */
KERNEL_INLINE Edge edge_from(const Pieces *pieces, int i, Ints origin_x, Ints origin_y) {
    Words x = (Words)pieces->x[i], y = (Words)pieces->y[i];
    Words a = y - (Words)pieces->y[(i + 1) % 3], b = (Words)pieces->x[(i + 1) % 3] - x;
    const unsigned units = (1 << STEP_SHIFT) - 1;
    Ints is_top_or_left = ((Ints)a > 0) | ((a == 0) & ((Ints)b > 0));
    Ints remainder =
        (Ints)((Words)~is_top_or_left - a * (x & units) - b * (y & units)) >> STEP_SHIFT;
    Words dx = (Words)(origin_x - ((Ints)x >> STEP_SHIFT)),
          dy = (Words)(origin_y - ((Ints)y >> STEP_SHIFT));
    return (Edge){(Ints)a, (Ints)b, (Ints)(a * dx + b * dy + (Words)remainder)};
}

/* Tries each triangle that fits within 4 x 4 cells on their samples, and drops it if it has none.
 * In a dense mesh that is most of them. It is exact, so it need only be done where it pays. */
KERNEL_INLINE void drop_empty_specks(const Frame *frame, Pieces *pieces) {
    Ints left = first_step(pieces->x) >> 2, top = first_step(pieces->y) >> 2;
    Ints cells = ints_max((last_step(pieces->x) >> 2) - left, (last_step(pieces->y) >> 2) - top);
    unsigned specks = pieces->kept & mask_bits(cells < 4);
    if (__builtin_popcount(specks) < LANES / 2)
        return;
    /* In a turned grid, a sample's x within its cell depends only on the row, and y on the column.
     */
    const SamplePattern *pattern = frame->pattern;
    int period = (1 << frame->cell_shift) - 1;
    Words by_column[3][4], by_row[3][4];
    UNROLLED for (int i = 0; i < 3; i++) {
        Edge edge = edge_from(pieces, i, left * 4, top * 4);
        UNROLLED for (int cell = 0; cell < 4; cell++) {
            Ints x = pattern->first_x - pattern->turn * ((top + cell) & period);
            Ints y = pattern->first_y + pattern->turn * ((left + cell) & period);
            by_column[i][cell] = (Words)edge.a * (4U * cell) + (Words)edge.b * (Words)y;
            by_row[i][cell] =
                (Words)edge.b * (4U * cell) + (Words)edge.a * (Words)x + (Words)edge.c;
        }
    }
    Words all_miss = ~(Words){0};
    UNROLLED for (int cell = 0; cell < 16; cell++) {
        int column = cell % 4, row = cell / 4;
        all_miss &= (by_column[0][column] + by_row[0][row]) |
                    (by_column[1][column] + by_row[1][row]) |
                    (by_column[2][column] + by_row[2][row]);
    }
    pieces->kept &= ~(specks & mask_bits((Ints)all_miss));
}

/* Snaps triangles, culls them by their facing, and turns the rest clockwise. */
KERNEL_INLINE Pieces snap_triangles(const Projector *projector, const Triples corners[3],
                                    Ints lanes) {
    Pieces pieces;
    UNROLLED for (int i = 0; i < 3; i++) {
        pieces.x[i] = lanes_round(corners[i].x);
        pieces.y[i] = lanes_round(corners[i].y);
    }
    Floats area = doubled_area(pieces.x, pieces.y);
    Ints turns = area < 0;
    lanes &= ((area > 0) & -(int)projector->keeps_clockwise) |
             (turns & -(int)projector->keeps_counterclockwise);
    Ints x_swap = (pieces.x[1] ^ pieces.x[2]) & turns, y_swap = (pieces.y[1] ^ pieces.y[2]) & turns;
    pieces.x[1] ^= x_swap;
    pieces.x[2] ^= x_swap;
    pieces.y[1] ^= y_swap;
    pieces.y[2] ^= y_swap;
    pieces.z[0] = corners[0].z;
    pieces.z[1] = lanes_select(turns, corners[2].z, corners[1].z);
    pieces.z[2] = lanes_select(turns, corners[1].z, corners[2].z);
    locate_pieces(projector, &pieces, lanes);
    return pieces;
}

KERNEL_INLINE bool append_pieces(const Projector *projector, const Pieces *pieces, Words values,
                                 PrimitiveKind kind) {
    Batch *batch = projector->batch;
    if (!array_reserve(projector->frame->context, &batch->pieces, LANES))
        return false;
    const Ints extras[3] = {(Ints)values, pieces->tiles, ints_of(kind)};
    /* In a drawing all is equally near, so that the order decides. */
    Ints is_level = ints_of(-(int)projector->frame->stage->model->is_drawing);
    Floats rows[3][4];
    UNROLLED for (int i = 0; i < 3; i++) {
        rows[i][0] = (Floats)pieces->x[i];
        rows[i][1] = (Floats)pieces->y[i];
        rows[i][2] = lanes_select(is_level, floats_of(0.5F), pieces->z[i]);
        rows[i][3] = (Floats)extras[i];
        transpose_quads(rows[i]);
    }

    Quad *end = (Quad *)(batch->pieces.items + batch->pieces.count);
    for (unsigned kept = pieces->kept; kept; end += 3) {
        __builtin_prefetch((char *)end + PREFETCH_BYTES, 1);
        unsigned lane = (unsigned)next_lane(&kept);
        UNROLLED for (int i = 0; i < 3; i++) {
            end[i] = transposed_quad(rows[i], lane);
        }
    }
    batch->pieces.count += (size_t)__builtin_popcount(pieces->kept);
    return true;
}
