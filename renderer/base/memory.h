/* Allocation against a job's budget. Sizes are checked for overflow here and nowhere else.
 *
 * A block belongs to the Memory that `context->memory` named when it was made, and goes when that
 * is released, so error paths need no clean-up. Free large scratch arrays early all the same.
 * On failure these report `out_of_memory`. Blocks are aligned to 16 bytes. */
#pragma once

#include "renderer/base/context.h"

void *memory_alloc(Context *context, size_t count, size_t size);
void *memory_zeroed(Context *context, size_t count, size_t size);
/* As realloc: `block` may be NULL, and is still valid after a failure. */
void *memory_resize(Context *context, void *block, size_t count, size_t size);
void memory_free(Context *context, const void *block);
/* Hands a block over to another set. */
void memory_move(Context *context, const void *block, Memory *owner);
void memory_release(Memory *memory);

/* A terminated copy, made valid UTF-8. */
char *memory_string(Context *context, Bytes text);
PRINTF_LIKE(2) char *memory_format(Context *context, const char *format, ...);

#define NEW(context, Type, count) ((Type *)memory_alloc(context, count, sizeof(Type)))
#define NEW_ZEROED(context, Type, count) ((Type *)memory_zeroed(context, count, sizeof(Type)))

/* A growing array. All zero is an empty one. */
#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `extra` items beyond `count`. */
#define array_reserve(context, array, extra)                                                       \
    ((array)->capacity - (array)->count >= (size_t)(extra) ||                                      \
     ((array)->items = array_grow(context, (array)->items, &(array)->capacity, (array)->count,     \
                                  extra, sizeof(__typeof__(*(array)->items))),                     \
      (array)->capacity - (array)->count >= (size_t)(extra)))

#define array_push(context, array, ...)                                                            \
    (array_reserve(context, array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* For array_reserve. After a failure `capacity` is unchanged and the result is `items`. */
void *array_grow(Context *context, void *items, size_t *capacity, size_t count, size_t extra,
                 size_t size);
