/* A ZIP written front to back, a member at a time. Members are stored as they are, and undated. */
#pragma once

#include "renderer/base/sink.h"

typedef struct {
    Sink *out;
    uint64_t written;
    uint32_t member_count;
    MemorySink directory;
} ZipWriter;

static inline ZipWriter zip_writer(Sink *out) {
    return (ZipWriter){.out = out, .directory = memory_sink()};
}

bool zip_writer_add(Context *context, ZipWriter *zip, const char *name, Bytes content);
bool zip_writer_finish(Context *context, ZipWriter *zip);
