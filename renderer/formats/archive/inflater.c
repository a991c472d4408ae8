#include "renderer/formats/archive/inflater.h"

#include "renderer/base/vector_state.h"

/* ISA-L counts in 32 bits. */
enum { LARGEST_STEP = 1 << 30 };

void inflater_start(Inflater *inflater, Bytes input, unsigned wrapper, const char *name) {
    isal_inflate_init(&inflater->state);
    inflater->state.crc_flag = wrapper;
    inflater->state.next_in = (uint8_t *)input.data;
    inflater->input_end = input.data + input.size;
    inflater->name = name;
}

bool inflater_read(Context *context, Inflater *inflater, uint8_t *buffer, size_t capacity,
                   size_t *count) {
    struct inflate_state *state = &inflater->state;
    Place place = {.file = inflater->name};
    *count = 0;
    while (*count < capacity && state->block_state != ISAL_BLOCK_FINISH) {
        size_t unread = inflater_unread(inflater).size;
        state->avail_in = MIN(unread, LARGEST_STEP);
        state->next_out = buffer + *count;
        state->avail_out = MIN(capacity - *count, LARGEST_STEP);
        int status = isal_inflate(state);
        clear_vector_state();
        if (status != ISAL_DECOMP_OK)
            return fail_at(context, ERROR_MALFORMED, place,
                           "The compressed data is damaged. Copy or pack the file again.");
        size_t added = (size_t)(state->next_out - buffer) - *count;
        *count += added;
        bool is_stuck = added == 0 && inflater_unread(inflater).size == unread;
        if (is_stuck && state->block_state != ISAL_BLOCK_FINISH)
            return fail_at(context, ERROR_TRUNCATED, place,
                           "The compressed data is cut off. Copy or upload the file again.");
    }
    return true;
}

bool check_inflated_size(Context *context, uint64_t size) {
    return size <= context->limits.inflated_bytes ||
           fail(context, ERROR_TOO_COMPLEX,
                "The archive inflates to more than the limit of %llu bytes. Leave out what the "
                "model does not need, or raise the limit on inflated bytes.",
                (unsigned long long)context->limits.inflated_bytes);
}
