/* ISA-L's inflate, for inputs and outputs of any size. */
#pragma once

#include <isa-l/igzip_lib.h>

#include "renderer/base/memory.h"

typedef struct {
    struct inflate_state state; /* its `crc` is that of the output so far */
    const uint8_t *input_end;
    const char *name;
} Inflater;

/* `wrapper` is ISAL_GZIP, or ISAL_GZIP_NO_HDR for bare deflate data. `name` is for errors. */
void inflater_start(Inflater *inflater, Bytes input, unsigned wrapper, const char *name);
/* Gives fewer than `capacity` bytes only at the end of the data. */
bool inflater_read(Context *context, Inflater *inflater, uint8_t *buffer, size_t capacity,
                   size_t *count);

static inline Bytes inflater_unread(const Inflater *inflater) {
    const uint8_t *next = inflater->state.next_in;
    return (Bytes){next, (size_t)(inflater->input_end - next)};
}

/* Fails if an archive that inflates to `size` is past the limit. */
bool check_inflated_size(Context *context, uint64_t size);
