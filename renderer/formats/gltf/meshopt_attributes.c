/* Meshopt's attribute mode. Elements come in blocks, and a block as one plane for each byte of an
 * element, which holds its differences from the element before, bit-packed in groups of sixteen. */
#include "renderer/formats/gltf/meshopt.h"

enum { GROUP_SIZE = 16, LARGEST_GROUP_BYTES = 24, LARGEST_BLOCK = 256, BLOCK_BYTES = 8192 };

typedef enum { PLANE_NARROW, PLANE_WIDE, PLANE_ZERO, PLANE_LITERAL, PLANE_VERSION_0 } PlaneCoding;

typedef enum { CHANNEL_BYTES, CHANNEL_HALVES, CHANNEL_XOR } ChannelMode;

typedef uint8_t Plane[LARGEST_BLOCK];

typedef struct {
    const uint8_t *at;
    const uint8_t *end; /* of the blocks; a tail of at least LARGEST_GROUP_BYTES follows */
} Reader;

static const uint8_t *take(Reader *reader, size_t size) {
    if (size > (size_t)(reader->end - reader->at))
        return NULL;
    reader->at += size;
    return reader->at - size;
}

/* A value with all its bits set stands for the next of the whole bytes that follow the group. */
static inline const uint8_t *unpack_group(const uint8_t *packed, unsigned bits, uint8_t *group) {
    const uint8_t *whole = packed + 2 * bits;
    unsigned escape = (1U << bits) - 1;
#pragma GCC unroll 16
    for (unsigned i = 0; i < GROUP_SIZE; i++) {
        unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        unsigned value = packed[i * bits / 8] >> shift & escape;
        unsigned is_escape = value == escape;
        group[i] = value ^ ((value ^ *whole) & -is_escape); /* no branch: it would be a coin toss */
        whole += is_escape;
    }
    return whole;
}

static bool read_group(Reader *reader, unsigned bits, uint8_t *group) {
    const uint8_t *at = reader->at;
    if (bits == 0)
        memset(group, 0, GROUP_SIZE);
    else if (bits == 8)
        memcpy(group, at, GROUP_SIZE), reader->at += GROUP_SIZE;
    else /* with constant widths, for the compiler to unroll */
        reader->at = bits == 1   ? unpack_group(at, 1, group)
                     : bits == 2 ? unpack_group(at, 2, group)
                                 : unpack_group(at, 4, group);
    return reader->at <= reader->end;
}

static bool read_plane(Reader *reader, PlaneCoding coding, size_t count, Plane plane) {
    static const uint8_t BITS[][4] = {[PLANE_NARROW] = {0, 1, 2, 4},
                                      [PLANE_WIDE] = {1, 2, 4, 8},
                                      [PLANE_VERSION_0] = {0, 2, 4, 8}};
    if (coding == PLANE_ZERO)
        return memset(plane, 0, count);
    if (coding == PLANE_LITERAL) {
        const uint8_t *literal = take(reader, count);
        return literal && memcpy(plane, literal, count);
    }
    size_t groups = howmany(count, GROUP_SIZE);
    const uint8_t *header = take(reader, howmany(groups, 4));
    for (size_t i = 0; header && i < groups; i++)
        if (!read_group(reader, BITS[coding][header[i / 4] >> i % 4 * 2 & 3],
                        plane + i * GROUP_SIZE))
            return false;
    return header != NULL;
}

/* Adds zigzag differences to a word, in lanes whose lowest bits are `lows` and highest `highs`. */
static inline uint32_t add_lanes(uint32_t word, uint32_t zigzag, uint32_t lows, uint32_t highs) {
    uint32_t lane_mask = highs / lows * 2 - 1;
    uint32_t difference = (zigzag >> 1 & ~highs) ^ (zigzag & lows) * lane_mask;
    return ((word & ~highs) + (difference & ~highs)) ^ ((word ^ difference) & highs);
}

/* Rebuilds four bytes of each element, starting from those of the element before. */
static void undo_differences(Plane planes[4], uint8_t mode, const uint8_t *before, size_t count,
                             size_t stride, uint8_t *to) {
    uint32_t word;
    memcpy(&word, before, sizeof word);
    unsigned rotation = mode >> 4;
    for (size_t i = 0; i < count; i++, to += stride) {
        uint32_t coded =
            planes[0][i] | planes[1][i] << 8 | planes[2][i] << 16 | (uint32_t)planes[3][i] << 24;
        if (mode == CHANNEL_BYTES)
            word = add_lanes(word, coded, 0x01010101, 0x80808080);
        else if (mode == CHANNEL_HALVES)
            word = add_lanes(word, coded, 0x00010001, 0x80008000);
        else
            word ^= coded >> rotation | coded << (-rotation & 31);
        memcpy(to, &word, sizeof word);
    }
}

/* `modes` is NULL in version 0. */
static bool read_block(Reader *reader, const uint8_t *modes, const uint8_t *before, size_t count,
                       size_t stride, uint8_t *to) {
    const uint8_t *controls = take(reader, modes ? stride / 4 : 0);
    for (size_t channel = 0; controls && channel < stride / 4; channel++) {
        Plane planes[4];
        for (int i = 0; i < 4; i++)
            if (!read_plane(reader, modes ? controls[channel] >> 2 * i & 3 : PLANE_VERSION_0, count,
                            planes[i]))
                return false;
        uint8_t mode = modes ? modes[channel] : CHANNEL_BYTES;
        if (mode > CHANNEL_HALVES && (mode & 15) != CHANNEL_XOR)
            return false;
        undo_differences(planes, mode, before + 4 * channel, count, stride, to + 4 * channel);
    }
    return controls != NULL;
}

bool meshopt_decode_attributes(const MeshoptStream *stream, uint8_t *decoded) {
    Bytes encoded = stream->encoded;
    size_t stride = stream->stride;
    bool is_version_1 = bytes_start_with(encoded, "\xA1");
    size_t tail_size = stride + (is_version_1 ? stride / 4 : 0);
    size_t padded_tail_size = MAX(tail_size, is_version_1 ? LARGEST_GROUP_BYTES : 32);
    if (encoded.size <= padded_tail_size || !(is_version_1 || bytes_start_with(encoded, "\xA0")))
        return false;
    const uint8_t *before = encoded.data + encoded.size - tail_size;
    const uint8_t *modes = is_version_1 ? before + stride : NULL;
    Reader reader = {encoded.data + 1, encoded.data + encoded.size - padded_tail_size};
    size_t block_size = MIN(BLOCK_BYTES / stride / GROUP_SIZE * GROUP_SIZE, LARGEST_BLOCK);
    for (size_t first = 0; first < stream->count; first += block_size) {
        size_t count = MIN(block_size, stream->count - first);
        if (!read_block(&reader, modes, before, count, stride, decoded + first * stride))
            return false;
        before = decoded + (first + count - 1) * stride;
    }
    return reader.at == reader.end;
}
