/* Where an answer's bytes go. */
#pragma once

#include "renderer/base/memory.h"

typedef struct Sink Sink;

/* Embedded as the first member of each kind of sink. Writes are not buffered: make them large. */
struct Sink {
    bool (*write)(Context *context, Sink *sink, Bytes bytes);
};

static inline bool sink_write(Context *context, Sink *sink, const void *data, size_t size) {
    return size == 0 || sink->write(context, sink, (Bytes){data, size});
}

/* Collects the bytes in the context's memory. */
typedef struct {
    Sink sink;
    ARRAY(uint8_t) bytes;
} MemorySink;

MemorySink memory_sink(void);

static inline Bytes memory_sink_bytes(const MemorySink *sink) {
    return (Bytes){sink->bytes.items, sink->bytes.count};
}
