/* Remembers what was made for a pair of pointers, so that shared things are prepared once. */
#pragma once

#include "renderer/base/memory.h"

typedef struct PointerMapEntry PointerMapEntry;

/* All zero is an empty map. */
typedef struct {
    PointerMapEntry *entries;
    size_t count, capacity;
} PointerMap;

/* NULL if the pair has no value. */
void *pointer_map_get(const PointerMap *map, const void *first, const void *second);
/* The pair must be new. A NULL value, which is what a failed preparation gives, fails. */
bool pointer_map_put(Context *context, PointerMap *map, const void *first, const void *second,
                     const void *value);
