/* Files that a test writes, and what it wants to know of the model that they give. */
#pragma once

#include "tests/support/testing.h"

#define TEXT_FILE(name, text) ((File){name, bytes_of_string(text)})

/* The exact bounds, in the world, of the vertices that a primitive uses. */
#define assert_box(model, ...) expect_box(model, (Box){__VA_ARGS__}, __FILE__, __LINE__)
void expect_box(const Model *model, Box wanted, const char *file, int line);

/* NULL if the polygon has none. */
const Material *polygon_material(const Mesh *mesh, uint32_t polygon);
/* The material's colour times the corner's, as 0xRRGGBB in sRGB; -1 if there is neither. */
int corner_rgb(const Mesh *mesh, uint32_t triangle, uint32_t corner);

/* An image one texel high, from texels as 0xAARRGGBB. */
Bytes image_of(Context *context, const uint32_t *texels, uint32_t count);
