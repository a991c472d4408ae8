#include "renderer/formats/common/number_rows.h"

#include "renderer/base/text_chunks.h"

typedef struct {
    Context *context;
    NumberRowsTaker *take;
    void *state;
    NumberRows chunks[CHUNK_SLOTS];
} Reader;

/* Half of all numbers are small and whole, and those have a shorter way. */
static inline bool read_number(Text *text, double *value) {
    uint64_t digits = 0;
    unsigned count = text->end - text->at > 8 ? number_scan_eight(text->at, &digits) : 0;
    if (count == 0 || !is_space(text->at[count]))
        return text_double(text, value);
    *value = (double)(int64_t)digits;
    text->at += count;
    return true;
}

static bool parse_chunk(void *state, unsigned slot, Text *text, const uint8_t *stop) {
    Reader *reader = state;
    NumberRows *chunk = &reader->chunks[slot];
    DoubleArray *numbers = &chunk->numbers;
    numbers->count = chunk->rows.count = 0;
    Text cursor = *text;
    for (; text_skip_space(&cursor) && cursor.at < stop; text_next_line(&cursor)) {
        NumberRow row = {cursor.at, 0};
        for (; !text_line_is_done(&cursor); row.count++)
            if (!array_reserve(reader->context, numbers, 1) ||
                !read_number(&cursor, &numbers->items[numbers->count++]))
                return false;
        if (row.count && !array_push(reader->context, &chunk->rows, row))
            return false;
    }
    text->at = cursor.at;
    return true;
}

static bool merge_chunk(void *state, unsigned slot) {
    const Reader *reader = state;
    return reader->take(reader->state, &reader->chunks[slot]);
}

bool number_rows_read(const Text *text, NumberRowsTaker *take, void *state) {
    Reader reader = {.context = text->context, .take = take, .state = state};
    bool is_read = text_read_chunks(text, (ChunkReader){&reader, NULL, parse_chunk, merge_chunk});
    for (size_t i = 0; i < CHUNK_SLOTS; i++) {
        memory_free(text->context, reader.chunks[i].numbers.items);
        memory_free(text->context, reader.chunks[i].rows.items);
    }
    return is_read;
}
