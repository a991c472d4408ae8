#include "renderer/formats/pasted_text.h"

static const char NO_BREAK_SPACE[2] = {'\xC2', '\xA0'};

static Bytes copy_with_plain_spaces(Bytes from, uint8_t *to) {
    size_t size = 0;
    for (size_t i = 0; i < from.size; i++) {
        bool is_no_break = i + 1 < from.size && memcmp(from.data + i, NO_BREAK_SPACE, 2) == 0;
        to[size++] = is_no_break ? ' ' : from.data[i];
        i += is_no_break;
    }
    return (Bytes){to, size};
}

bool pasted_text_open(Context *context, File file, Text *text) {
    Bytes bytes;
    if (!text_decode(context, file.name, file.bytes, &bytes))
        return false;
    if (bytes.size && memmem(bytes.data, bytes.size, NO_BREAK_SPACE, 2)) {
        uint8_t *copy = NEW(context, uint8_t, bytes.size);
        if (!copy)
            return false;
        bytes = copy_with_plain_spaces(bytes, copy);
    }
    *text = text_of(context, file.name, bytes);
    return true;
}

Text pasted_text_sample(Bytes bytes, TextSample *sample) {
    bytes.size = MIN(bytes.size, sizeof sample->bytes);
    return text_of(NULL, NULL, copy_with_plain_spaces(bytes, sample->bytes));
}
