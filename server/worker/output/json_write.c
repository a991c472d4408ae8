#include "server/worker/output/json_write.h"

bool json_write(Context *context, json_t *value, size_t flags, MemorySink *text) {
    size_t size = json_dumpb(value, NULL, 0, flags);
    bool has_room = size > 0 ? array_reserve(context, &text->bytes, size)
                             : fail(context, ERROR_OUT_OF_MEMORY, "There is no memory for JSON.");
    if (has_room)
        text->bytes.count +=
            json_dumpb(value, (char *)text->bytes.items + text->bytes.count, size, flags);
    json_decref(value);
    return has_room;
}
