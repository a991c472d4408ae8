/* Deflate (RFC 1951) for the filtered rows of a rendered picture.
 *
 * Those are long runs of zeros, and between them small differences that seldom repeat. General
 * compressors at their fast levels spend bits and time on short matches there. This one looks only
 * for long ones, once a pixel, and leaves the rest to the Huffman code, which ISA-L builds. */
#pragma once

#include "renderer/base/bytes.h"

typedef struct {
    const uint8_t *data; /* the next ROW_DEFLATE_PADDING bytes are read too, but do not matter */
    size_t line_bytes, line_count;
    size_t pixel_bytes; /* a line is one byte and then whole pixels */
} FilteredRows;

enum { ROW_DEFLATE_PADDING = 16 };

/* The room that deflate_rows needs for so many bytes of rows. */
size_t deflate_scratch_bytes(size_t size);
size_t deflate_output_bytes(size_t size);

/* Writes blocks that end on a byte and refer to nothing earlier, so that more can follow unless
 * `is_last`. Returns their size. `scratch` is aligned to 16 bytes. */
size_t deflate_rows(FilteredRows rows, bool is_last, void *scratch, uint8_t *out);
