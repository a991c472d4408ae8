/* Only the vertices matter: each run of them is a polygon. Normals are worked out afresh, and the
 * keywords in between are spelt in too many ways to be worth checking. */
#include "renderer/formats/stl/stl.h"

#include "renderer/base/text_chunks.h"
#include "renderer/formats/common/mesh_builder.h"

typedef struct {
    _Alignas(64) PointArray points;
    PolygonList polygons;
    const uint8_t *last_vertex_end;
} Chunk;

typedef struct {
    Context *context;
    MeshBuilder builder;
    const uint8_t *last_vertex_end;
    Chunk chunks[CHUNK_SLOTS];
} Reader;

/* Of the format's words, only "vertex" has a v, and only "solid" an s. */
static void seek_statement(Text *text) {
    const uint8_t *at = text->at;
    for (TextLanes bytes; (size_t)(text->end - at) >= sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        TextLanes lower = bytes | 0x20;
        unsigned lane =
            first_true_lane((TextLanes)((lower == 'v') | (lower == 's') | (bytes == '#')));
        if (lane < sizeof bytes) {
            text->at = at + lane;
            return;
        }
    }
    while (at < text->end && (*at | 0x20) != 'v' && (*at | 0x20) != 's' && *at != '#')
        at++;
    text->at = at;
}

static inline bool take_vertex_keyword(Text *text) {
    uint64_t word = 0, wanted = 0, lower_case = 0;
    if (text->end - text->at < 6)
        return false;
    memcpy(&word, text->at, 6);
    memcpy(&wanted, "vertex", 6);
    memset(&lower_case, 0x20, 6);
    if ((word | lower_case) != wanted)
        return false;
    text->at += 6;
    return true;
}

static void seek_polygon(Text *text) {
    for (text_skip_comments(text); take_vertex_keyword(text); text_skip_comments(text))
        text_next_line(text);
    seek_statement(text);
}

static inline bool read_coordinate(Text *text, double *value) {
    text_skip_space(text);
    return text_double(text, value);
}

/* The cursor is after the first "vertex". */
static bool read_polygon(Context *context, Chunk *chunk, Text *text) {
    size_t count = 0;
    do {
        if (!array_reserve(context, &chunk->points, 1))
            return false;
        Vec3 *point = &chunk->points.items[chunk->points.count++];
        if (!read_coordinate(text, &point->x) || !read_coordinate(text, &point->y) ||
            !read_coordinate(text, &point->z))
            return false;
        count++;
        chunk->last_vertex_end = text->at;
        text_skip_comments(text);
    } while (take_vertex_keyword(text));
    return count >= 3 ? polygons_add(context, &chunk->polygons, count)
                      : text_expected(text, "another vertex");
}

/* A name is the rest of the line, unless the whole file is on that line. */
static void skip_name(Text *text) {
    for (Bytes word; (word = text_word(text)).size;)
        if (word_is(word, "facet") && text_take_word(text, "normal"))
            return;
}

static bool parse_chunk(void *state, unsigned slot, Text *text, const uint8_t *stop) {
    Reader *reader = state;
    Chunk *chunk = &reader->chunks[slot];
    chunk->points.count = 0;
    polygons_clear(&chunk->polygons);
    for (seek_statement(text); text->at < stop; seek_statement(text)) {
        if (take_vertex_keyword(text)) {
            if (!read_polygon(reader->context, chunk, text))
                return false;
        } else if (*text->at == '#') {
            /* It is no comment inside a word, as in a normal of 1.#QNAN. */
            if (text->at == text->start || text->at[-1] != '.')
                text_next_line(text);
            else
                text->at++;
        } else if (word_is((Bytes){text->at, MIN(text->end - text->at, 5)}, "solid")) {
            skip_name(text);
        } else {
            text->at++;
        }
    }
    return true;
}

static bool merge_chunk(void *state, unsigned slot) {
    Reader *reader = state;
    const Chunk *chunk = &reader->chunks[slot];
    if (chunk->points.count)
        reader->last_vertex_end = chunk->last_vertex_end;
    return positions_append(reader->context, &reader->builder.positions, chunk->points.items,
                            chunk->points.count) &&
           polygons_append(reader->context, &reader->builder.polygons, &chunk->polygons);
}

static bool take_closing_word(Text *text, const char *whole) {
    Text rest = *text;
    if (!text_take_word(&rest, whole) &&
        !(text_take_word(&rest, "end") && text_take_word(&rest, whole + strlen("end"))))
        return false;
    *text = rest;
    return true;
}

/* The cursor is after the last vertex. */
static bool check_ending(Text *text) {
    bool ends_facet = false, ends_solid = false;
    for (text_skip_comments(text); text->at < text->end; text_skip_comments(text)) {
        ends_facet = take_closing_word(text, "endfacet");
        if (ends_facet)
            continue;
        if (take_closing_word(text, "endsolid")) {
            ends_solid = true;
            text_next_line(text);
        } else if (word_is(text_word(text), "solid")) {
            ends_solid = false;
        }
    }
    if (ends_facet && !ends_solid)
        add_warning(text->context, "missing_end",
                    "The STL file has no \"endsolid\", so more facets may have been cut off.");
    return ends_facet || ends_solid || text_expected(text, "the rest of the solid");
}

bool stl_read_ascii(Context *context, const Source *source, Model *model) {
    Text text;
    if (!text_open(context, source->file.name, source->file.bytes, &text))
        return false;
    Reader reader = {.context = context,
                     .builder.positions.keeps_exact = source->options->exact,
                     .last_vertex_end = text.at};
    if (!text_read_chunks(&text, (ChunkReader){&reader, seek_polygon, parse_chunk, merge_chunk}))
        return false;
    for (size_t i = 0; i < CHUNK_SLOTS; i++) {
        memory_free(context, reader.chunks[i].points.items);
        memory_free(context, reader.chunks[i].polygons.starts.items);
    }
    if (reader.last_vertex_end == text.at &&
        !STL_FORMAT.detect((Bytes){text.at, (size_t)(text.end - text.at)}))
        return text_expected(&text, "\"solid\"");
    text.at = reader.last_vertex_end;
    return check_ending(&text) && builder_finish(context, &reader.builder, &(Mesh){0}, model);
}
