/* Between records in memory and lanes. Four loads and a transposition beat four gathers. */
#pragma once

#include "renderer/math/lanes.h"

#define SINGLES_LOW(q) (q), (q) + LANES, (q) + 1, (q) + 1 + LANES
#define SINGLES_HIGH(q) (q) + 2, (q) + 2 + LANES, (q) + 3, (q) + 3 + LANES
#define PAIRS_LOW(q) (q), (q) + 1, (q) + LANES, (q) + 1 + LANES
#define PAIRS_HIGH(q) (q) + 2, (q) + 3, (q) + 2 + LANES, (q) + 3 + LANES

/* Transposes each 4 x 4 square, so that quad g of rows[k] trades places with lane 4g + k. */
KERNEL_INLINE void transpose_quads(Floats rows[4]) {
    Floats a = __builtin_shufflevector(rows[0], rows[1], FOR_QUADS(SINGLES_LOW));
    Floats b = __builtin_shufflevector(rows[2], rows[3], FOR_QUADS(SINGLES_LOW));
    Floats c = __builtin_shufflevector(rows[0], rows[1], FOR_QUADS(SINGLES_HIGH));
    Floats d = __builtin_shufflevector(rows[2], rows[3], FOR_QUADS(SINGLES_HIGH));
    rows[0] = __builtin_shufflevector(a, b, FOR_QUADS(PAIRS_LOW));
    rows[1] = __builtin_shufflevector(a, b, FOR_QUADS(PAIRS_HIGH));
    rows[2] = __builtin_shufflevector(c, d, FOR_QUADS(PAIRS_LOW));
    rows[3] = __builtin_shufflevector(c, d, FOR_QUADS(PAIRS_HIGH));
}

/* The four numbers of a lane, out of rows that transpose_quads has turned. */
KERNEL_INLINE Quad transposed_quad(const Floats rows[4], unsigned lane) {
    return ((const Quad *)&rows[lane % 4])[lane / 4];
}

/* Reads no more than `count` floats, at any alignment; the rest are 0. */
KERNEL_INLINE Quad load_quad(const void *address, int count) {
#if LANES > 4
    if (count == 3)
        return _mm_maskload_ps(address, _mm_set_epi32(0, -1, -1, -1));
#endif
    const float __attribute__((aligned(1), may_alias)) *floats = address;
    return count == 4 ? *(const Quad *)address
                      : (Quad){floats[0], floats[1], count > 2 ? floats[2] : 0};
}

/* Quad g of the result is quads[g * step]. */
KERNEL_INLINE Floats join_quads(const Quad *quads, int step) {
#if LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(quads[step], quads[0])),
                              _mm256_set_m128(quads[3 * step], quads[2 * step]), 1);
#elif LANES == 8
    return _mm256_set_m128(quads[step], quads[0]);
#else
    (void)step;
    return quads[0];
#endif
}

/* Fills columns[0] to [3] from the `count` floats at `address`, an expression in `lane`. */
#define GATHER(columns, count, address)                                                            \
    do {                                                                                           \
        Quad gathered[LANES];                                                                      \
        UNROLLED for (int lane = 0; lane < LANES; lane++) {                                        \
            gathered[lane] = load_quad(address, count);                                            \
        }                                                                                          \
        UNROLLED for (int quad_row = 0; quad_row < 4; quad_row++) {                                \
            (columns)[quad_row] = join_quads(gathered + quad_row, 4);                              \
        }                                                                                          \
        transpose_quads(columns);                                                                  \
    } while (0)

KERNEL_INLINE Triples triples_from_columns(const Floats columns[4]) {
    return (Triples){{columns[0], columns[1], columns[2]}};
}
