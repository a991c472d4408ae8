#pragma once

#include <math.h>

/* In linear light, with straight alpha. */
typedef struct {
    float r, g, b, a;
} Color;

#define COLOR_WHITE ((Color){1, 1, 1, 1})
#define COLOR_BLACK ((Color){0, 0, 0, 1})

static inline float linear_from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

static inline float srgb_from_linear(float value) {
    return value <= 0.0031308F ? value * 12.92F : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
}

/* All from 0 to 1. */
static inline Color color_from_srgb(float r, float g, float b, float a) {
    return (Color){linear_from_srgb(r), linear_from_srgb(g), linear_from_srgb(b), a};
}

/* Alpha is left as it is. */
static inline Color color_scale(Color color, float factor) {
    return (Color){color.r * factor, color.g * factor, color.b * factor, color.a};
}
