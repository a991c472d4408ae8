#include "renderer/formats/threemf/paint.h"

#include "renderer/base/hex.h"

enum { MAX_DEPTH = 48, COUNTED_FILAMENTS = 64 };

/* Points 0 to 2 are the corners, from the one that the digit names; 3 to 5 are the middles of the
 * sides that start at them. The pieces for one, two and three split sides are in the code's order.
 */
static const uint8_t PIECES[3][4][3] = {
    {{4, 2, 0}, {0, 1, 4}},
    {{1, 2, 5}, {3, 1, 5}, {0, 3, 5}},
    {{3, 4, 5}, {4, 2, 5}, {3, 1, 4}, {0, 3, 5}},
};

static unsigned take_digit(Bytes *code) {
    int digit = code->size ? hex_digit_value(code->data[--code->size]) : 0;
    return MAX(digit, 0);
}

/* Two bits hold 0 to 2. Beyond that, further digits are added until one is under 15. */
static uint32_t take_filament(Bytes *code, unsigned first_bits) {
    uint32_t filament = first_bits;
    for (unsigned digit = 15; first_bits == 3 && digit == 15; filament += digit)
        digit = take_digit(code);
    return filament;
}

static bool take_tree(Bytes *code, const Vec3 corners[3], unsigned depth, PieceTaker *take,
                      void *state) {
    unsigned digit = take_digit(code), split_sides = digit & 3;
    if (depth == MAX_DEPTH)
        code->size = digit = split_sides = 0;
    if (split_sides == 0)
        return take(state, corners, take_filament(code, digit >> 2));
    Vec3 points[6];
    for (unsigned i = 0; i < 3; i++)
        points[i] = corners[(i + (digit >> 2)) % 3];
    for (unsigned i = 0; i < 3; i++)
        points[3 + i] = vec3_scale(vec3_add(points[i], points[(i + 1) % 3]), 0.5);
    for (unsigned i = 0; i <= split_sides; i++) {
        const uint8_t *piece = PIECES[split_sides - 1][i];
        Vec3 piece_corners[3] = {points[piece[0]], points[piece[1]], points[piece[2]]};
        if (!take_tree(code, piece_corners, depth + 1, take, state))
            return false;
    }
    return true;
}

bool paint_is_split(Bytes code) {
    return take_digit(&code) & 3;
}

bool paint_split(Bytes code, const Vec3 corners[3], PieceTaker *take, void *state) {
    return take_tree(&code, corners, 0, take, state);
}

static bool add_area(void *areas, const Vec3 corners[3], uint32_t filament) {
    ((double *)areas)[filament < COUNTED_FILAMENTS ? filament : 0] +=
        vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])).z;
    return true;
}

uint32_t paint_main_filament(Bytes code) {
    if (!paint_is_split(code)) {
        unsigned digit = take_digit(&code);
        return take_filament(&code, digit >> 2);
    }
    double areas[COUNTED_FILAMENTS] = {0};
    paint_split(code, (Vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, add_area, areas);
    uint32_t widest = 0;
    for (uint32_t filament = 1; filament < COUNTED_FILAMENTS; filament++)
        widest = areas[filament] > areas[widest] ? filament : widest;
    return widest;
}
