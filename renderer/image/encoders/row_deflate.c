#include "renderer/image/encoders/row_deflate.h"

#include <endian.h>
#include <isa-l/igzip_lib.h>

#include "renderer/image/encoders/clones.h"

/* The format's bounds. */
enum { MIN_LENGTH = 3, MAX_LENGTH = 258, WINDOW = 32768, END_OF_BLOCK = 256, MAX_CODE_BITS = 15 };
enum { SHORTEST_MATCH = 16, HASH_BITS = 12 };

/* A run of zeros may be of any length, and is written in pieces of at most MAX_LENGTH. */
typedef struct {
    uint32_t start, length, distance;
} Match;

typedef struct {
    uint32_t last_seen[1 << HASH_BITS]; /* where 16 bytes with this hash began */
    struct isal_huff_histogram histogram;
    struct isal_hufftables codes;
    uint32_t literal_counts[4][256]; /* in turns, so that no count waits for the one before */
    Match matches[];                 /* in order, and then an empty one at the rows' end */
} Scratch;

size_t deflate_scratch_bytes(size_t size) {
    return sizeof(Scratch) + (size / (SHORTEST_MATCH - 1) + 1) * sizeof(Match);
}

size_t deflate_output_bytes(size_t size) {
    return size * MAX_CODE_BITS / 8 + ISAL_DEF_MAX_HDR_SIZE + 32;
}

static inline uint64_t word_at(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

static inline size_t common_length(const uint8_t *a, const uint8_t *b, size_t limit) {
    size_t length = 0;
    for (uint64_t difference; length < limit; length += 8)
        if ((difference = word_at(a + length) ^ word_at(b + length)))
            return MIN(limit, length + __builtin_ctzll(difference) / 8);
    return limit;
}

static inline size_t zero_length(const uint8_t *at, size_t limit) {
    size_t length = 0;
    while (length + 32 <= limit && !(word_at(at + length) | word_at(at + length + 8) |
                                     word_at(at + length + 16) | word_at(at + length + 24)))
        length += 32;
    static const uint8_t ZEROS[32];
    return length + common_length(at + length, ZEROS, MIN(sizeof ZEROS, limit - length));
}

/* The match that starts at `at`, or one of length 0. A run of zeros repeats its own first byte. */
static inline Match match_at(const uint8_t *data, uint32_t at, uint32_t end, uint32_t *last_seen) {
    uint64_t first = word_at(data + at), second = word_at(data + at + 8);
    if (!(first | second)) {
        uint32_t start = at + (data[at - 1] != 0);
        return (Match){start, zero_length(data + start, end - start), 1};
    }
    uint64_t hash = (first * 0x9E3779B97F4A7C15 + second) * 0xC2B2AE3D27D4EB4F >> (64 - HASH_BITS);
    uint32_t earlier = last_seen[hash];
    last_seen[hash] = at;
    if (((word_at(data + earlier) ^ first) | (word_at(data + earlier + 8) ^ second)) ||
        at - earlier > WINDOW)
        return (Match){0};
    /* One piece at most: what follows is often zeros, whose distance costs less. */
    uint32_t limit = MIN(end - at, MAX_LENGTH);
    return (Match){at, common_length(data + at, data + earlier, limit), at - earlier};
}

static void find_matches(FilteredRows rows, Scratch *scratch) {
    memset(scratch->last_seen, 0, sizeof scratch->last_seen);
    Match *next = scratch->matches;
    uint32_t step = rows.pixel_bytes, size = rows.line_count * rows.line_bytes;
    for (uint32_t line = 0; line < size; line += rows.line_bytes) {
        uint32_t end = line + rows.line_bytes;
        for (uint32_t at = line + 1; at + SHORTEST_MATCH <= end;) {
            Match match = match_at(rows.data, at, end, scratch->last_seen);
            if (!match.length) {
                at += step;
                continue;
            }
            *next++ = match;
            at += roundup(match.start + match.length - at, step);
        }
    }
    *next = (Match){.start = size};
}

/* Lengths and distances are a symbol for the size class, and extra bits for the place in it. Each
 * power of two has 1 << `class_bits` classes. */
typedef struct {
    unsigned symbol, extra_bits;
} SizeClass;

static inline SizeClass size_class(unsigned value, unsigned class_bits) {
    unsigned extra_bits = 31 - __builtin_clz(value | 1U << class_bits) - class_bits;
    return (SizeClass){(extra_bits << class_bits) + (value >> extra_bits), extra_bits};
}

static inline unsigned length_symbol(unsigned length) {
    return END_OF_BLOCK + 1 + size_class(length - MIN_LENGTH, 2).symbol + (length == MAX_LENGTH);
}

/* Never leaves a rest that is too short to be a match. */
static inline unsigned next_piece(unsigned length) {
    return length <= MAX_LENGTH ? length : MIN(MAX_LENGTH, length - MIN_LENGTH);
}

static inline void count_literals(const uint8_t *at, const uint8_t *end, uint32_t counts[4][256]) {
    for (; at + 4 <= end; at += 4) {
        counts[0][at[0]]++;
        counts[1][at[1]]++;
        counts[2][at[2]]++;
        counts[3][at[3]]++;
    }
    for (; at < end; at++)
        counts[0][*at]++;
}

static void build_codes(const uint8_t *data, Scratch *scratch) {
    uint64_t *symbols = scratch->histogram.lit_len_histogram;
    uint64_t *distances = scratch->histogram.dist_histogram;
    uint32_t(*literals)[256] = scratch->literal_counts;
    memset(symbols, 0, sizeof scratch->histogram.lit_len_histogram);
    memset(distances, 0, sizeof scratch->histogram.dist_histogram);
    memset(literals, 0, sizeof scratch->literal_counts);
    uint32_t done = 0;
    for (const Match *match = scratch->matches;; match++) {
        count_literals(data + done, data + match->start, literals);
        if (!match->length)
            break;
        for (unsigned left = match->length, piece; left; left -= piece) {
            piece = next_piece(left);
            symbols[length_symbol(piece)]++;
            distances[size_class(match->distance - 1, 1).symbol]++;
        }
        done = match->start + match->length;
    }
    for (size_t byte = 0; byte < 256; byte++)
        symbols[byte] =
            literals[0][byte] + literals[1][byte] + literals[2][byte] + literals[3][byte];
    symbols[END_OF_BLOCK] = 1;
    isal_create_hufftables_subset(&scratch->codes, &scratch->histogram);
}

typedef struct {
    uint8_t *at;
    uint64_t bits;
    uint64_t count; /* under 8 between calls */
} BitWriter;

/* Takes at most 56 bits, and writes eight bytes however few of them count. */
static inline void put_bits(BitWriter *writer, uint64_t bits, uint64_t count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
    uint64_t word = htole64(writer->bits);
    memcpy(writer->at, &word, sizeof word);
    writer->at += writer->count / 8;
    writer->bits >>= writer->count & ~7;
    writer->count &= 7;
}

static inline void put_literals(BitWriter *writer, const struct isal_hufftables *codes,
                                const uint8_t *at, const uint8_t *end) {
    const uint16_t *bits = codes->lit_table;
    const uint8_t *sizes = codes->lit_table_sizes;
    for (; at + 3 <= end; at += 3) {
        uint64_t last_two = bits[at[1]] | (uint64_t)bits[at[2]] << sizes[at[1]];
        put_bits(writer, bits[at[0]] | last_two << sizes[at[0]],
                 sizes[at[0]] + sizes[at[1]] + sizes[at[2]]);
    }
    for (; at < end; at++)
        put_bits(writer, bits[*at], sizes[*at]);
}

static inline void put_match(BitWriter *writer, const struct isal_hufftables *codes, Match match) {
    SizeClass class = size_class(match.distance - 1, 1);
    unsigned code_size = codes->dcodes_sizes[class.symbol];
    uint64_t extra = (match.distance - 1) & ((1U << class.extra_bits) - 1);
    uint64_t distance = codes->dcodes[class.symbol] | extra << code_size;
    for (unsigned left = match.length, piece; left; left -= piece) {
        piece = next_piece(left);
        /* The entry's low five bits are its size, and the code with its extra bits follows. */
        uint32_t entry = codes->len_table[piece - MIN_LENGTH], size = entry & 31;
        put_bits(writer, entry >> 5 | distance << size, size + code_size + class.extra_bits);
    }
}

_Static_assert(IGZIP_DECODE_OFFSET == 0, "`dcodes` must hold every distance symbol");

ALSO_FOR("bmi2")
size_t deflate_rows(FilteredRows rows, bool is_last, void *scratch_space, uint8_t *out) {
    Scratch *scratch = scratch_space;
    find_matches(rows, scratch);
    build_codes(rows.data, scratch);

    const struct isal_hufftables *codes = &scratch->codes;
    memcpy(out, codes->deflate_hdr, codes->deflate_hdr_count + 1);
    out[0] = (out[0] & ~1) | is_last;
    BitWriter writer = {.at = out + codes->deflate_hdr_count};
    unsigned spare_bits = codes->deflate_hdr_extra_bits;
    put_bits(&writer, *writer.at & ((1U << spare_bits) - 1), spare_bits);
    uint32_t done = 0;
    for (const Match *match = scratch->matches;; match++) {
        put_literals(&writer, codes, rows.data + done, rows.data + match->start);
        if (!match->length)
            break;
        put_match(&writer, codes, *match);
        done = match->start + match->length;
    }
    put_bits(&writer, codes->lit_table[END_OF_BLOCK], codes->lit_table_sizes[END_OF_BLOCK]);

    /* An empty stored block brings the stream to a whole byte. */
    put_bits(&writer, 0, is_last ? 0 : 3);
    put_bits(&writer, 0, -writer.count & 7);
    put_bits(&writer, 0xFFFF0000, is_last ? 0 : 32);
    return writer.at - out;
}
