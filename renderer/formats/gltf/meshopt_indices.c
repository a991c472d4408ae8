/* Meshopt's two modes for indices. */
#include "renderer/formats/gltf/meshopt.h"

/* Each stream ends in a tail, into which the last index or triangle of a damaged one may run. */
enum { QUEUE_SIZE = 16, TRIANGLE_TAIL = 16, INDEX_TAIL = 4 };

/* A triangle's corner is the next new vertex, one of the recent ones, or spelled out. */
enum { CORNER_NEW = 0, CORNER_BELOW_LAST = 13, CORNER_ABOVE_LAST = 14, CORNER_EXPLICIT = 15 };

typedef struct {
    const uint8_t *at;
    uint32_t next, last;
    uint32_t edges[QUEUE_SIZE][2], vertices[QUEUE_SIZE];
    unsigned edge_count, vertex_count;
} TriangleState;

static uint32_t take_varint(const uint8_t **at) {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static void store_index(const MeshoptStream *stream, uint8_t *decoded, size_t at, uint32_t index) {
    if (stream->stride == 2)
        ((uint16_t *)decoded)[at] = index;
    else
        ((uint32_t *)decoded)[at] = index;
}

static void push_edge(TriangleState *state, uint32_t from, uint32_t to) {
    uint32_t *edge = state->edges[state->edge_count++ % QUEUE_SIZE];
    edge[0] = from, edge[1] = to;
}

static void push_vertex(TriangleState *state, uint32_t vertex) {
    state->vertices[state->vertex_count++ % QUEUE_SIZE] = vertex;
}

/* An `age` of 1 is the newest. */
static uint32_t recent_vertex(const TriangleState *state, unsigned age) {
    return state->vertices[(state->vertex_count - age) % QUEUE_SIZE];
}

static uint32_t take_explicit(TriangleState *state) {
    return state->last += unzigzag(take_varint(&state->at));
}

static void continue_from_edge(TriangleState *state, uint8_t code, uint32_t corners[3]) {
    memcpy(corners, state->edges[(state->edge_count - 1 - (code >> 4)) % QUEUE_SIZE],
           sizeof state->edges[0]);
    unsigned corner = code & 15;
    if (corner > CORNER_NEW && corner < CORNER_BELOW_LAST) {
        corners[2] = recent_vertex(state, corner + 1);
        return;
    }
    corners[2] = corner == CORNER_NEW          ? state->next++
                 : corner == CORNER_BELOW_LAST ? --state->last
                 : corner == CORNER_ABOVE_LAST ? ++state->last
                                               : take_explicit(state);
    push_vertex(state, corners[2]);
}

static void start_afresh(TriangleState *state, uint8_t code, const uint8_t *table,
                         uint32_t corners[3]) {
    bool is_in_table = code < 0xFE;
    uint8_t pair = is_in_table ? table[code & 15] : *state->at++;
    if (!is_in_table && pair == 0)
        state->next = 0;
    unsigned kinds[3] = {code == 0xFF ? CORNER_EXPLICIT : CORNER_NEW, pair >> 4, pair & 15};
    for (int i = 0; i < 3; i++)
        corners[i] = kinds[i] == CORNER_NEW        ? state->next++
                     : kinds[i] == CORNER_EXPLICIT ? take_explicit(state)
                                                   : recent_vertex(state, kinds[i]);
    for (int i = 0; i < 3; i++)
        if (kinds[i] == CORNER_NEW || kinds[i] == CORNER_EXPLICIT)
            push_vertex(state, corners[i]);
    push_edge(state, corners[1], corners[0]);
}

bool meshopt_decode_triangles(const MeshoptStream *stream, uint8_t *decoded) {
    Bytes encoded = stream->encoded;
    size_t count = stream->count / 3;
    if (encoded.size < 1 + count + TRIANGLE_TAIL || !bytes_start_with(encoded, "\xE1"))
        return false;
    const uint8_t *codes = encoded.data + 1, *tail = encoded.data + encoded.size - TRIANGLE_TAIL;
    TriangleState state = {.at = codes + count};
    for (size_t i = 0; i < count && state.at <= tail; i++) {
        uint32_t corners[3];
        if (codes[i] < 0xF0)
            continue_from_edge(&state, codes[i], corners);
        else
            start_afresh(&state, codes[i], tail, corners);
        push_edge(&state, corners[2], corners[1]);
        push_edge(&state, corners[0], corners[2]);
        for (int k = 0; k < 3; k++)
            store_index(stream, decoded, 3 * i + k, corners[k]);
    }
    return state.at == tail;
}

bool meshopt_decode_indices(const MeshoptStream *stream, uint8_t *decoded) {
    Bytes encoded = stream->encoded;
    if (encoded.size < 1 + INDEX_TAIL || !bytes_start_with(encoded, "\xD1"))
        return false;
    const uint8_t *at = encoded.data + 1, *tail = encoded.data + encoded.size - INDEX_TAIL;
    uint32_t baselines[2] = {0, 0};
    for (size_t i = 0; i < stream->count; i++) {
        if (at >= tail)
            return false;
        uint32_t value = take_varint(&at);
        store_index(stream, decoded, i, baselines[value & 1] += unzigzag(value >> 1));
    }
    return at == tail;
}
