#include "renderer/base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_QUOTED = 40, MAX_PASTED_SIZE = 1 << 20, BINARY_TEST_SIZE = 4096 };

static iconv_t open_utf16(void) {
    return iconv_open("UTF-8", "UTF-16");
}

void text_preload(void) {
    /* While one converter stays open, the library needs no file to open another. */
    static iconv_t kept;
    if (!kept)
        kept = open_utf16();
}

static bool decode_utf16(Context *context, const char *file, Bytes raw, Bytes *text) {
    size_t capacity = raw.size / 2 * 3, room = capacity, left = raw.size;
    char *utf8 = NEW(context, char, capacity), *to = utf8, *from = (char *)raw.data;
    if (!utf8)
        return false;
    iconv_t converter = open_utf16();
    if ((intptr_t)converter == -1)
        return fail_at(context, ERROR_UNSUPPORTED, ((Place){.file = file}),
                       "This system cannot convert UTF-16. Save the file as UTF-8.");
    int problem = iconv(converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    if (problem)
        return fail_at(context, problem == EINVAL ? ERROR_TRUNCATED : ERROR_MALFORMED,
                       ((Place){.file = file, .byte = raw.size - left}),
                       "The file starts as UTF-16, but has a broken character at byte %zu. Save "
                       "it again as UTF-8.",
                       raw.size - left);
    *text = (Bytes){(const uint8_t *)utf8, capacity - room};
    return true;
}

bool text_decode(Context *context, const char *file, Bytes raw, Bytes *text) {
    if (text_is_utf16(raw))
        return decode_utf16(context, file, raw, text);
    *text = bytes_start_with(raw, "\xEF\xBB\xBF") ? (Bytes){raw.data + 3, raw.size - 3} : raw;
    return true;
}

static const uint8_t *find_no_break_space(const uint8_t *at, const uint8_t *end) {
    for (; end - at >= 2 && (at = memchr(at, 0xC2, end - at - 1)); at++)
        if (at[1] == 0xA0)
            return at;
    return NULL;
}

/* Binary files, which are opened to tell their format, hold the same two bytes by chance. */
static bool is_pasted(Bytes bytes) {
    if (bytes.size == 0 || memchr(bytes.data, 0, MIN(bytes.size, BINARY_TEST_SIZE)))
        return false;
    return find_no_break_space(bytes.data, bytes.data + MIN(bytes.size, MAX_PASTED_SIZE));
}

static bool replace_no_break_spaces(Context *context, Bytes *bytes) {
    uint8_t *copy = NEW(context, uint8_t, bytes->size), *to = copy;
    if (!copy)
        return false;
    const uint8_t *at = bytes->data, *end = at + bytes->size;
    for (const uint8_t *found; (found = find_no_break_space(at, end)); at = found + 2) {
        to = mempcpy(to, at, found - at);
        *to++ = ' ';
    }
    to = mempcpy(to, at, end - at);
    *bytes = (Bytes){copy, (size_t)(to - copy)};
    return true;
}

bool text_open(Context *context, const char *file, Bytes raw, Text *text) {
    Bytes bytes;
    if (!text_decode(context, file, raw, &bytes))
        return false;
    if (is_pasted(bytes) && !replace_no_break_spaces(context, &bytes))
        return false;
    *text = text_of(context, file, bytes);
    return true;
}

Place text_place(const Text *text) {
    uint64_t line = 1;
    for (const uint8_t *at = text->start; at < text->at; at++)
        line += *at == '\n' || (*at == '\r' && (at + 1 == text->end || at[1] != '\n'));
    return (Place){.file = text->file, .line = line};
}

void text_report(const Text *text, ErrorCode code, const char *format, ...) {
    if (!text->context)
        return;
    char detail[sizeof text->context->error.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    Place place = text_place(text);
    context_fail(text->context, code, place, "Line %llu: %s", (unsigned long long)place.line,
                 detail);
}

static bool has_decimal_comma(Bytes word) {
    for (size_t i = 1; i + 1 < word.size; i++)
        if (word.data[i] == ',' && is_digit(word.data[i - 1]) && is_digit(word.data[i + 1]))
            return !memchr(word.data, '.', word.size);
    return false;
}

void text_report_unexpected(Text text, const char *wanted) {
    Text rest = text;
    Bytes word = text_word(&rest);
    int length = (int)MIN(word.size, MAX_QUOTED);
    const char *quoted = (const char *)word.data;
    if (has_decimal_comma(word))
        text_report(&text, ERROR_MALFORMED,
                    "\"%.*s\" has a decimal comma. Export the file again with a point as the "
                    "decimal separator.",
                    length, quoted);
    else if (find_no_break_space(word.data, rest.at))
        text_report(&text, ERROR_MALFORMED,
                    "\"%.*s\" holds a no-break space. Put an ordinary one in its place.", length,
                    quoted);
    else if (rest.at == rest.end && word.size)
        text_report(&text, ERROR_TRUNCATED,
                    "the file ends with \"%.*s\" where %s should be. Send the whole file.", length,
                    quoted, wanted);
    else if (rest.at == rest.end)
        text_report(&text, ERROR_TRUNCATED,
                    "the file ends where %s should be. Send the whole file.", wanted);
    else if (word.size)
        text_report(&text, ERROR_MALFORMED,
                    "expected %s, but found \"%.*s\". Correct the line, or export the file again.",
                    wanted, length, quoted);
    else
        text_report(&text, ERROR_MALFORMED,
                    "expected %s, but the line ends. Correct the line, or export the file again.",
                    wanted);
}

const uint8_t *text_find_line_end(const uint8_t *at, const uint8_t *end) {
    for (TextLanes bytes; (size_t)(end - at) >= sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        unsigned lane = first_true_lane((TextLanes)((bytes == '\n') | (bytes == '\r')));
        if (lane < sizeof bytes)
            return at + lane;
    }
    while (at < end && !is_line_end(*at))
        at++;
    return at;
}

Bytes text_word(Text *text) {
    text_skip_blanks(text);
    const uint8_t *first = text->at, *at = first;
    while (at < text->end && !is_space(*at))
        at++;
    text->at = at;
    return (Bytes){first, (size_t)(at - first)};
}

Bytes text_rest_of_line(Text *text) {
    text_skip_blanks(text);
    const uint8_t *first = text->at, *last = text_find_line_end(first, text->end);
    text->at = last;
    while (last > first && is_space(last[-1]))
        last--;
    return (Bytes){first, (size_t)(last - first)};
}

Bytes text_name(Text *text) {
    Text line = text_of(NULL, NULL, text_rest_of_line(text));
    const uint8_t *end = line.start;
    for (Bytes word; (word = text_word(&line)).size && !word_is(word, "#");)
        end = line.at;
    return (Bytes){line.start, (size_t)(end - line.start)};
}

bool word_is(Bytes word, const char *keyword) {
    return word.size == strlen(keyword) &&
           strncasecmp((const char *)word.data, keyword, word.size) == 0;
}

bool word_is_among(Bytes word, const char *keywords) {
    for (size_t length; (length = strcspn(keywords, " ")); keywords += length + !!keywords[length])
        if (length == word.size && strncasecmp((const char *)word.data, keywords, length) == 0)
            return true;
    return false;
}

bool text_take_word(Text *text, const char *keyword) {
    Text rest = *text;
    if (!word_is(text_word(&rest), keyword))
        return false;
    *text = rest;
    return true;
}
