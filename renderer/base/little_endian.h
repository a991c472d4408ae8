#pragma once

#include <endian.h>

#include "renderer/base/bytes.h"

/* The unsigned number in the next `width` bytes, of eight at most, at any alignment. */
static inline uint64_t little_endian(const uint8_t *at, size_t width) {
    uint64_t value = 0;
    memcpy(&value, at, width);
    return le64toh(value);
}
