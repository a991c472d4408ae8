#include "renderer/formats/number_rows.h"

#include "renderer/base/text_chunks.h"

typedef struct {
    Context *context;
    NumberRowsTaker *take;
    void *state;
    NumberRows chunks[MAX_THREADS];
} Reader;

static bool parse_chunk(void *state, unsigned thread, Text *text, const uint8_t *stop) {
    Reader *reader = state;
    NumberRows *chunk = &reader->chunks[thread];
    DoubleArray *numbers = &chunk->numbers;
    numbers->count = chunk->rows.count = 0;
    for (; text_skip_space(text) && text->at < stop; text_next_line(text)) {
        NumberRow row = {text->at, 0};
        for (; !text_line_is_done(text); row.count++)
            if (!array_reserve(reader->context, numbers, 1) ||
                !text_double(text, &numbers->items[numbers->count++]))
                return false;
        if (row.count && !array_push(reader->context, &chunk->rows, row))
            return false;
    }
    return true;
}

static bool merge_chunk(void *state, unsigned thread, const Text *text) {
    (void)text;
    const Reader *reader = state;
    return reader->take(reader->state, &reader->chunks[thread]);
}

bool number_rows_read(const Text *text, NumberRowsTaker *take, void *state) {
    Reader reader = {.context = text->context, .take = take, .state = state};
    bool is_read = text_read_chunks(text, (ChunkReader){&reader, NULL, parse_chunk, merge_chunk});
    for (size_t i = 0; i < MAX_THREADS; i++) {
        memory_free(text->context, reader.chunks[i].numbers.items);
        memory_free(text->context, reader.chunks[i].rows.items);
    }
    return is_read;
}
