/* A PNG file as a grid of numbers, such as a terrain's heights. */
#pragma once

#include "renderer/base/memory.h"

typedef struct {
    uint32_t width, height;
    uint16_t *values; /* black is 0 and white 65535, at any depth; the top row first */
} GreyImage;

/* Colour is read as its brightness, and alpha is ignored. A damaged or huge image is an error. */
bool grey_image_from_png(Context *context, const char *name, Bytes encoded, GreyImage *image);
