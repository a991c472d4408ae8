/* Text files as people save them: with a byte-order mark or in UTF-16, with any line ends, with
 * tabs, and in any letter case. */
#pragma once

#include "renderer/base/memory.h"
#include "renderer/base/number.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Loads the C library's UTF-16 converter. Call it before giving up the file system. */
void text_preload(void);

static inline bool text_is_utf16(Bytes raw) {
    return bytes_start_with(raw, "\xFF\xFE") || bytes_start_with(raw, "\xFE\xFF");
}

/* Drops a byte-order mark. UTF-16 that has one is converted to UTF-8, in the context's memory;
 * anything else stays a view of `raw`. `file` is for the error. */
bool text_decode(Context *context, const char *file, Bytes raw, Bytes *text);

/* A position in a text. Only the functions that say so pass the end of a line. */
typedef struct {
    const uint8_t *at, *end;
    const uint8_t *start; /* of line 1 */
    const char *file;
    Context *context; /* takes the errors; with NULL, failures are silent */
} Text;

static inline Text text_of(Context *context, const char *file, Bytes bytes) {
    return (Text){bytes.data, bytes.data + bytes.size, bytes.data, file, context};
}

/* The first `size` bytes at most, for telling a format. It reports no errors. */
static inline Text text_sample(Bytes bytes, size_t size) {
    return text_of(NULL, NULL, (Bytes){bytes.data, MIN(bytes.size, size)});
}

/* text_decode, and then text_of. Text that was pasted from a web page, as a no-break space in its
 * first megabyte shows, gets ordinary spaces in a copy. */
bool text_open(Context *context, const char *file, Bytes raw, Text *text);

/* Counts the lines up to the cursor, so it is for errors only. */
Place text_place(const Text *text);

PRINTF_LIKE(3) void text_report(const Text *text, ErrorCode code, const char *format, ...);
/* Reports that the word at the cursor is not `wanted`, such as "a number". It names a decimal
 * comma, and the code is `truncated` if the text ends there. */
void text_report_unexpected(Text text, const char *wanted);

/* Both are false, so that a caller can return them. */
#define text_fail(text, code, ...) (text_report(text, code, __VA_ARGS__), false)
#define text_expected(text, wanted) (text_report_unexpected(*(text), wanted), false)

static inline bool is_line_end(uint8_t byte) {
    return byte == '\n' || byte == '\r';
}

/* Control characters count too, since files get padded with NUL or end in Ctrl-Z. */
static inline bool is_space(uint8_t byte) {
    return byte <= ' ';
}

/* Within the line. */
static inline void text_skip_blanks(Text *text) {
    const uint8_t *at = text->at;
    while (at < text->end && is_space(*at) && !is_line_end(*at))
        at++;
    text->at = at;
}

/* Across lines. False at the end of the text. */
static inline bool text_skip_space(Text *text) {
    const uint8_t *at = text->at;
    while (at < text->end && is_space(*at))
        at++;
    text->at = at;
    return at < text->end;
}

/* Skips blanks, and tells whether the line has nothing more, or only a comment after `#`. */
static inline bool text_line_is_done(Text *text) {
    text_skip_blanks(text);
    return text->at == text->end || is_line_end(*text->at) || *text->at == '#';
}

/* For scanning sixteen bytes at a time. */
typedef uint8_t TextLanes __attribute__((vector_size(16)));

/* The number of the first lane in which a comparison held, or 16. */
static inline unsigned first_true_lane(TextLanes found) {
#ifdef __SSE2__
    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)found) | 1U << 16);
#else
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    if (halves[0])
        return (unsigned)__builtin_ctzll(le64toh(halves[0])) / 8;
    return halves[1] ? 8 + (unsigned)__builtin_ctzll(le64toh(halves[1])) / 8 : 16;
#endif
}

/* The first CR or LF, or `end`. */
const uint8_t *text_find_line_end(const uint8_t *at, const uint8_t *end);

/* Moves to the start of the next line, or to the end of the text. */
static inline void text_next_line(Text *text) {
    const uint8_t *at = text->at;
    if (at < text->end && !is_line_end(*at))
        at = text_find_line_end(at, text->end);
    if (text->end - at >= 2 && at[0] == '\r' && at[1] == '\n')
        at++;
    text->at = at + (at < text->end);
}

/* Skips white space and comments after `#`, across lines. */
static inline void text_skip_comments(Text *text) {
    while (text_skip_space(text) && *text->at == '#')
        text_next_line(text);
}

/* Takes the line's next word, which is empty if there is none. */
Bytes text_word(Text *text);
/* Takes the rest of the line, without the blanks around it. */
Bytes text_rest_of_line(Text *text);
/* The same, less a comment. As names such as "Material #25" are common, a comment here needs a
 * blank after its `#`. */
Bytes text_name(Text *text);
/* Ignores letter case. */
bool word_is(Bytes word, const char *keyword);
/* `keywords` are separated by spaces. */
bool word_is_among(Bytes word, const char *keywords);
/* Takes the line's next word if it is this one, in any letter case. */
bool text_take_word(Text *text, const char *keyword);

/* Moves to `stop`, if a number was found and its word ends there. */
static inline bool text_accept_number(Text *text, const uint8_t *stop) {
    if (!stop || (stop < text->end && !is_space(*stop) && *stop != '#'))
        return false;
    text->at = stop;
    return true;
}

/* Takes the line's next word if it is a number. */
static inline bool text_take_double(Text *text, double *value) {
    text_skip_blanks(text);
    return text_accept_number(text, number_parse_double(text->at, text->end, value));
}

static inline bool text_take_integer(Text *text, int64_t *value) {
    text_skip_blanks(text);
    return text_accept_number(text, number_parse_integer(text->at, text->end, value));
}

/* As those two, but anything else is an error. */
static inline bool text_double(Text *text, double *value) {
    return text_take_double(text, value) || text_expected(text, "a number");
}

static inline bool text_integer(Text *text, int64_t *value) {
    return text_take_integer(text, value) || text_expected(text, "a whole number");
}
