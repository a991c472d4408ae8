/* Sorting and searching an ARRAY of structs whose first member is a uint32_t id. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

static inline int compare_ids(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

#define sort_by_id(array)                                                                          \
    ((array)->count ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare_ids)   \
                    : (void)0)

/* NULL if there is none. */
#define find_by_id(array, id)                                                                      \
    ((array)->count ? bsearch(&(uint32_t){id}, (array)->items, (array)->count,                     \
                              sizeof *(array)->items, compare_ids)                                 \
                    : NULL)
