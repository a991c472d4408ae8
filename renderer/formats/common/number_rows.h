/* A text that holds nothing but numbers and comments, as the bodies of PLY and OFF files do. */
#pragma once

#include "renderer/base/text.h"

/* A line that has numbers. */
typedef struct {
    const uint8_t *at;
    size_t count;
} NumberRow;

typedef ARRAY(double) DoubleArray;

typedef struct {
    _Alignas(64) DoubleArray numbers;
    ARRAY(NumberRow) rows;
} NumberRows;

typedef bool NumberRowsTaker(void *state, const NumberRows *rows);

/* Parses from the cursor to the end, on spare threads, and hands over the rows in order. */
bool number_rows_read(const Text *text, NumberRowsTaker *take, void *state);
