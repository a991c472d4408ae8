/* Ambient occlusion from the relief. Each tap that rises above a pixel's tangent plane hides a
 * share of its sky: the sine of its elevation, fading with distance so that a far background gets
 * no halo. The taps are the same for a whole row, so there is no noise, and no gather. */
#include "renderer/pipeline/kernel_names.h"

/* Lower elevations do not count, so that a curved surface's facets do not shade each other. */
static const float LEAST_SINE = 0.08F;
static const float STRENGTH = 6.5F, DARKEST = 0.8F;

/* Within 4%, by halving the exponent in the float's bits. */
KERNEL_INLINE Floats rough_inverse_sqrt(Floats value) {
    return (Floats)(0x5F376000 - ((Ints)value >> 1));
}

/* The slope on the side whose next two pixels line up best with this one: at a crease or an
 * outline, that is the side of its own face. With no neighbour on either side it is unknown. */
KERNEL_INLINE Floats own_slope(const float *center, ptrdiff_t step, Ints *is_known) {
    Floats here = *(const Floats *)center;
    Floats before = *(const Floats *)(center - step), after = *(const Floats *)(center + step);
    Floats bend_before =
        lanes_abs((here - before) - (before - *(const Floats *)(center - 2 * step)));
    Floats bend_after = lanes_abs((here - after) - (after - *(const Floats *)(center + 2 * step)));
    *is_known &= lanes_max(before, after) > 0;
    Ints takes_before = (before > 0) & ((after <= 0) | (bend_before < bend_after));
    return lanes_select(takes_before, here - before, after - here);
}

void PER_ISA(occlude_row)(const Finish *finish, int y) {
    const Frame *frame = finish->frame;
    size_t stride = frame->relief.stride;
    const Tap *taps = finish->taps[y % TAP_PATTERNS];
    for (uint32_t x = 0; x < frame->picture->width; x += LANES) {
        const float *center = frame->relief.origin + y * stride + x;
        Floats here = *(const Floats *)center;
        Ints is_known = here > 0;
        if (!mask_bits(is_known))
            continue;
        /* Lengths are in pixels, depth too. */
        Floats scale = 1 / (frame->depth_per_pixel[0] + frame->depth_per_pixel[1] * here);
        Floats per_x = own_slope(center, 1, &is_known) * scale;
        Floats per_y = own_slope(center, (ptrdiff_t)stride, &is_known) * scale;
        Floats normal_z = 1 / lanes_sqrt(1 + per_x * per_x + per_y * per_y), sum = {0};
        for (const Tap *tap = taps; tap < taps + OCCLUSION_TAPS; tap++) {
            Floats there = *(const Floats *)(center + tap->offset), rise = (there - here) * scale;
            Floats square = rise * rise + tap->square_length;
            Floats sine =
                (rise - (per_x * tap->x + per_y * tap->y)) * normal_z * rough_inverse_sqrt(square);
            Floats fade = lanes_positive(1 - square * tap->per_square_range);
            sum += lanes_keep(there > 0, lanes_positive(sine - LEAST_SINE) * fade);
        }
        Floats hidden = sum * (STRENGTH / DARKEST / OCCLUSION_TAPS);
        Ints darkness = lanes_round(lanes_clamp(255 * DARKEST * hidden / (1 + 0.6F * hidden), 0,
                                                255 * DARKEST)) &
                        is_known;
        *(LaneBytes *)(finish->occlusion + y * stride + x) =
            __builtin_convertvector(darkness, LaneBytes);
    }
}
