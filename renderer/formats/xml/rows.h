/* Rows: the small, childless XML elements that come by the million, such as <vertex>.
 *
 * expat is too slow for them, but an exporter writes them all alike. So the text of a row that
 * expat has accepted becomes a pattern, with holes for the attributes' values. Text that differs
 * from it only by plain values in the holes is just as well-formed and means the same, and is read
 * here. Everything else is left to expat. */
#pragma once

#include "renderer/scene/mesh.h"

enum { ROW_INDICES = 7, MAX_ROWS = 128, MAX_HOLES = 10, MAX_LITERAL = 128, MAX_PATTERNS = 8 };

typedef struct {
    double numbers[3];
    uint32_t indices[ROW_INDICES]; /* NO_INDEX where the attribute is absent */
    Bytes text;                    /* empty if it is absent */
} Row;

typedef enum { FIELD_IGNORED, FIELD_NUMBER, FIELD_INDEX, FIELD_TEXT } FieldType;

typedef struct {
    const char *name; /* of the attribute, as xml_attribute takes it */
    FieldType type;
    unsigned slot; /* in `numbers` or `indices` */
    bool is_required;
} Field;

/* Is given at most MAX_ROWS, which last only for the call. */
typedef bool RowTaker(void *state, const Row *rows, size_t count);

typedef struct {
    uint64_t head, head_mask; /* its first eight bytes */
    size_t size;
    uint8_t text[MAX_LITERAL];
} Literal;

/* Literals and holes in turn, with a literal at each end. */
typedef struct {
    Literal literals[MAX_HOLES + 1];
    Field holes[MAX_HOLES];
    unsigned hole_count;
    unsigned line_ends;
} Pattern;

typedef struct {
    Pattern patterns[MAX_PATTERNS];
    size_t learnt_count; /* once they are full, the oldest gives way */
} RowLane;

static inline void row_clear(Row *row) {
    memset(row->indices, 0xFF, sizeof row->indices);
    row->text = (Bytes){0};
}

/* Reads the plain value that starts at `at`, and returns where it stops, or NULL. */
const uint8_t *row_parse_field(const Field *field, const uint8_t *at, const uint8_t *end, Row *row);

/* `text` runs from the end of one row to the end of the next, whose attributes are `holes`. Text
 * that would not make a safe pattern is passed over. */
void lane_learn(RowLane *lane, Bytes text, const Field *holes, size_t hole_count);

/* Takes rows off the front of `text` for as long as they match, and counts their lines. */
bool lane_read(const RowLane *lane, Bytes *text, uint64_t *lines, RowTaker *take, void *state);
