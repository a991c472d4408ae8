#include "protocol/dump/json_text.h"

#include <stdio.h>

#include "renderer/base/parallel.h"

enum {
    DIRECTION_PLACES = 8,
    FLUSH_SIZE = 64 << 10,
    ITEMS_PER_PIECE = 2048,
    PIECES_PER_ROUND = 2 * MAX_THREADS,
};

static void send_text(JsonText *json, JsonText *text) {
    json->has_failed =
        json->has_failed || text->has_failed ||
        !sink_write(json->context, json->out, text->pending.items, text->pending.count);
    text->pending.count = 0;
}

/* Writes the prefix, and returns room for `size` bytes after it, or NULL. See end_at. */
static inline char *begin(JsonText *json, const char *prefix, size_t size) {
    if (json->out && json->pending.count >= FLUSH_SIZE)
        send_text(json, json);
    size_t prefix_length = prefix[0] && !prefix[1] ? 1 : strlen(prefix);
    if (json->has_failed ||
        !array_reserve(json->context, &json->pending, prefix_length + size + 1)) {
        json->has_failed = true;
        return NULL;
    }
    char *out = json->pending.items + json->pending.count;
    while (*prefix)
        *out++ = *prefix++;
    return out;
}

static void end_at(JsonText *json, const char *end) {
    json->pending.count = (size_t)(end - json->pending.items);
}

void json_put(JsonText *json, const char *text) {
    char *out = begin(json, text, 0);
    if (out)
        end_at(json, out);
}

void json_put_string(JsonText *json, const char *prefix, const char *utf8_or_null) {
    if (!utf8_or_null) {
        json_put(json, prefix);
        json_put(json, "null");
        return;
    }
    enum { ESCAPE_SIZE = sizeof "\\u0000" };
    char *out = begin(json, prefix, ESCAPE_SIZE * (strlen(utf8_or_null) + 1));
    if (!out)
        return;
    *out++ = '"';
    for (const char *at = utf8_or_null; *at; at++) {
        if ((unsigned char)*at < ' ') {
            out += snprintf(out, ESCAPE_SIZE, "\\u%04x", *at);
            continue;
        }
        if (*at == '"' || *at == '\\')
            *out++ = '\\';
        *out++ = *at;
    }
    *out++ = '"';
    end_at(json, out);
}

void json_put_bool(JsonText *json, const char *prefix, bool value) {
    json_put(json, prefix);
    json_put(json, value ? "true" : "false");
}

void json_put_integer(JsonText *json, const char *prefix, uint64_t value) {
    char *out = begin(json, prefix, DECIMAL_ROOM);
    if (out)
        end_at(json, decimal_from_integer(out, value));
}

static char *write_number(char *out, double value, int places) {
    if (places >= 0)
        return decimal_rounded(out, value, places);
    return places == PLACES_OF_FLOAT ? decimal_from_float(out, (float)value)
                                     : decimal_from_double(out, value);
}

void json_put_number(JsonText *json, const char *prefix, double value, int places) {
    char *out = begin(json, prefix, DECIMAL_ROOM);
    if (out)
        end_at(json, write_number(out, value, places));
}

void json_put_vector(JsonText *json, const char *prefix, Vec4 vector, const VectorFormat *format) {
    const double components[4] = {vector.x, vector.y, vector.z, vector.w};
    char *start = begin(json, prefix, COUNT_OF(components) * (DECIMAL_ROOM + 1)), *out = start;
    if (!start)
        return;
    for (size_t i = 0; i < MIN((size_t)format->size, COUNT_OF(components)); i++) {
        if (!isfinite(components[i])) {
            end_at(json, mempcpy(start, "null", 4));
            return;
        }
        *out++ = i == 0 ? '[' : ',';
        out = write_number(out, components[i], format->places[i]);
    }
    *out++ = ']';
    end_at(json, out);
}

void json_put_vec3(JsonText *json, const char *prefix, Vec3 vector, int places) {
    VectorFormat format = vector_format(3, places);
    json_put_vector(json, prefix, vec4_from_point(vector), &format);
}

void json_put_direction(JsonText *json, const char *prefix, Vec3 direction) {
    json_put_vec3(json, prefix, vec3_scale(direction, 1 / vec3_length(direction)),
                  DIRECTION_PLACES);
}

/* A long array goes in rounds. In each, the threads fill a few pieces, which are sent in order. */
typedef struct {
    JsonItemWriter *write_item;
    const void *shared;
    size_t first, count;
    JsonText pieces[PIECES_PER_ROUND];
} Round;

static void write_piece(void *shared, size_t piece, unsigned thread) {
    (void)thread;
    Round *round = shared;
    JsonText text = round->pieces[piece]; /* a copy shares no cache line with its neighbours */
    size_t first = round->first + piece * ITEMS_PER_PIECE;
    for (size_t index = first; index < MIN(first + ITEMS_PER_PIECE, round->count); index++)
        round->write_item(&text, index ? "," : "", round->shared, index);
    round->pieces[piece] = text;
}

static void put_items_in_parallel(JsonText *json, Round *round) {
    for (size_t piece = 0; piece < PIECES_PER_ROUND; piece++)
        round->pieces[piece].context = json->context;
    send_text(json, json);
    while (round->first < round->count && !json->has_failed) {
        size_t pieces_left = howmany(round->count - round->first, ITEMS_PER_PIECE);
        size_t piece_count = MIN(pieces_left, PIECES_PER_ROUND);
        json->has_failed = !parallel_for(json->context, piece_count, write_piece, round);
        for (size_t piece = 0; piece < piece_count; piece++)
            send_text(json, &round->pieces[piece]);
        round->first += piece_count * ITEMS_PER_PIECE;
    }
    for (size_t piece = 0; piece < PIECES_PER_ROUND; piece++)
        memory_free(json->context, round->pieces[piece].pending.items);
}

void json_put_array(JsonText *json, const char *prefix, size_t count, JsonItemWriter *write_item,
                    const void *shared) {
    json_put(json, prefix);
    json_put(json, "[");
    if (json->out && count > ITEMS_PER_PIECE)
        put_items_in_parallel(json,
                              &(Round){.write_item = write_item, .shared = shared, .count = count});
    else
        for (size_t index = 0; index < count; index++)
            write_item(json, index ? "," : "", shared, index);
    json_put(json, "]");
}

static void put_warning(JsonText *json, const char *prefix, const void *shared, size_t index) {
    const Warning *warning = &((const Warnings *)shared)->items[index];
    json_put(json, prefix);
    json_put_string(json, "{\"code\":", warning->code);
    json_put_string(json, ",\"detail\":", warning->detail);
    json_put(json, "}");
}

bool json_finish(JsonText *json) {
    const Warnings *warnings = &json->context->warnings;
    json_put_array(json, ",\"warnings\":", warnings->count, put_warning, warnings);
    json_put(json, "}\n");
    send_text(json, json);
    memory_free(json->context, json->pending.items);
    return !json->has_failed && json->context->error.code == ERROR_NONE;
}
