#include "renderer/formats/xml/rows.h"

#include "renderer/base/number.h"

/* Characters that need no escape, and that XML does not normalise. */
static bool is_plain(uint8_t byte) {
    return is_digit(byte) || (uint8_t)((byte | 0x20) - 'a') < 26 || byte == '#' || byte == '-' ||
           byte == '.';
}

static inline const uint8_t *parse_field(const Field *field, const uint8_t *at, const uint8_t *end,
                                         Row *row) {
    if (field->type == FIELD_INDEX) {
        int64_t index;
        at = number_parse_integer(at, end, &index);
        row->indices[field->slot] = (uint32_t)index;
        return (uint64_t)index < NO_INDEX ? at : NULL;
    }
    if (field->type == FIELD_NUMBER)
        return number_parse_double(at, end, &row->numbers[field->slot]);
    const uint8_t *start = at;
    while (at < end && is_plain(*at))
        at++;
    if (field->type == FIELD_TEXT)
        row->text = (Bytes){start, (size_t)(at - start)};
    return at;
}

const uint8_t *row_parse_field(const Field *field, const uint8_t *at, const uint8_t *end,
                               Row *row) {
    return parse_field(field, at, end, row);
}

static bool set_literal(Literal *literal, const uint8_t *start, const uint8_t *end) {
    *literal = (Literal){.size = (size_t)(end - start)};
    if (literal->size > MAX_LITERAL)
        return false;
    memcpy(literal->text, start, literal->size);
    memcpy(&literal->head, literal->text, sizeof literal->head);
    memset(&literal->head_mask, 0xFF, MIN(literal->size, sizeof literal->head_mask));
    return true;
}

/* With two quotes for each attribute and no others, every quote opens or closes a value. */
void lane_learn(RowLane *lane, Bytes text, const Field *holes, size_t hole_count) {
    if (hole_count > MAX_HOLES)
        return;
    Pattern pattern = {.hole_count = hole_count};
    memcpy(pattern.holes, holes, hole_count * sizeof *holes);
    const uint8_t *start = text.data, *end = text.data + text.size;
    size_t quotes = 0;
    for (const uint8_t *at = start; at < end; at++) {
        pattern.line_ends += *at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'));
        if (*at != '"' && *at != '\'')
            continue;
        if (quotes == 2 * hole_count ||
            (quotes % 2 == 0 && !set_literal(&pattern.literals[quotes / 2], start, at + 1)))
            return;
        start = at;
        quotes++;
    }
    if (quotes == 2 * hole_count && set_literal(&pattern.literals[hole_count], start, end))
        lane->patterns[lane->learnt_count++ % MAX_PATTERNS] = pattern;
}

static inline uint64_t load_eight(const uint8_t *at) {
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static inline const uint8_t *skip_literal(const Literal *literal, const uint8_t *at,
                                          const uint8_t *end) {
    size_t size = literal->size;
    if ((size_t)(end - at) < size + 8)
        return NULL;
    uint64_t difference = (load_eight(at) ^ literal->head) & literal->head_mask;
    /* From the back, so that the last step overlaps the head and does not overshoot. */
    for (size_t stop = size; stop > 8; stop -= 8)
        difference |= load_eight(at + stop - 8) ^ load_eight(literal->text + stop - 8);
    return difference ? NULL : at + size;
}

static inline const uint8_t *match(const Pattern *pattern, const uint8_t *at, const uint8_t *end,
                                   Row *row) {
    row_clear(row);
    at = skip_literal(&pattern->literals[0], at, end);
    for (unsigned i = 0; at && i < pattern->hole_count; i++) {
        at = parse_field(&pattern->holes[i], at, end, row);
        at = at ? skip_literal(&pattern->literals[i + 1], at, end) : NULL;
    }
    return at;
}

bool lane_read(const RowLane *lane, Bytes *text, uint64_t *lines, RowTaker *take, void *state) {
    const uint8_t *at = text->data, *end = at + text->size;
    size_t pattern_count = MIN(lane->learnt_count, MAX_PATTERNS);
    Row rows[MAX_ROWS];
    size_t count = 0, line_count = 0;
    for (size_t current = 0, misses = 0; misses < pattern_count;) {
        const uint8_t *stop = match(&lane->patterns[current], at, end, &rows[count]);
        if (!stop) {
            current = (current + 1) % pattern_count;
            misses++;
            continue;
        }
        at = stop;
        misses = 0;
        line_count += lane->patterns[current].line_ends;
        if (++count == MAX_ROWS) {
            if (!take(state, rows, count))
                return false;
            count = 0;
        }
    }
    *text = (Bytes){at, (size_t)(end - at)};
    *lines += line_count;
    return count == 0 || take(state, rows, count);
}
