#include "renderer/base/sink.h"

static bool append(Context *context, Sink *sink, Bytes bytes) {
    MemorySink *self = (MemorySink *)sink;
    if (!array_reserve(context, &self->bytes, bytes.size))
        return false;
    memcpy(self->bytes.items + self->bytes.count, bytes.data, bytes.size);
    self->bytes.count += bytes.size;
    return true;
}

MemorySink memory_sink(void) {
    return (MemorySink){.sink = {append}};
}
