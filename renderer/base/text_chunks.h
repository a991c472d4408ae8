/* Reads a large text on several threads, with the result and the errors of reading it in order. */
#pragma once

#include "renderer/base/text.h"

/* A reader has this many scratch spaces. */
enum { CHUNK_SLOTS = 16 };

typedef struct {
    void *state;
    /* Moves from the start of a line to where a statement probably begins; NULL skips white space.
     * A wrong guess costs time, and nothing else. */
    void (*seek)(Text *text);
    /* Clears the slot's scratch space, and fills it from the statements that begin before `stop`.
     * It leaves the cursor on the next statement. Calls run side by side and may be repeated, so
     * they change nothing else, and report faults of the file through `text` alone. Its
     * context is set only once all earlier chunks are merged. */
    bool (*parse)(void *state, unsigned slot, Text *text, const uint8_t *stop);
    /* Takes over what the slot holds. Calls come one at a time, in the text's order. */
    bool (*merge)(void *state, unsigned slot);
} ChunkReader;

/* From the cursor to the end. */
bool text_read_chunks(const Text *text, ChunkReader reader);
