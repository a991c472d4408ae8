/* The colours that a slicer's brush puts on a triangle.
 *
 * The brush splits a triangle again and again at the middles of its sides. The tree of pieces is
 * written as hexadecimal digits, depth first, and from the last digit to the first. */
#pragma once

#include "renderer/base/bytes.h"
#include "renderer/math/vector.h"

/* `filament` counts from 1, and is 0 where the piece is not painted. */
typedef bool PieceTaker(void *state, const Vec3 corners[3], uint32_t filament);

bool paint_is_split(Bytes code);
/* Gives each piece in turn. Where a code is damaged, the rest of the triangle is not painted. */
bool paint_split(Bytes code, const Vec3 corners[3], PieceTaker *take, void *state);
/* The filament that covers most of the triangle. */
uint32_t paint_main_filament(Bytes code);
