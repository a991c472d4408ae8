/* Memory that the daemon fills and a worker maps. Fresh pages cost more than the copy into them,
 * so buffers are used again. Each is a file that is cut to the length of what it holds, so that
 * nothing of an earlier upload lies within a worker's reach. */
#pragma once

#include "server/base/basics.h"

enum { MAX_SHARED_BUFFER_BYTES = 256 << 20 };

typedef struct SharedBuffer {
    TAILQ_ENTRY(SharedBuffer) link;
    uint64_t serial; /* from 1; no other buffer has had it */
    int file;
    uint8_t *data;
    size_t size;
    size_t paged_size; /* how much of it has pages */
    double idle_since;
} SharedBuffer;

typedef struct {
    uv_loop_t *loop;
    TAILQ_HEAD(IdleBuffers, SharedBuffer) idle; /* the most recently used first */
    uint64_t last_serial;
    uint64_t bytes, byte_limit; /* of idle and busy ones together */
} SharedBuffers;

void shared_buffers_init(SharedBuffers *buffers, uv_loop_t *loop, uint64_t byte_limit);
/* Frees those that have been idle for this long. */
void shared_buffers_trim(SharedBuffers *buffers, double idle_ms);

/* NULL if there is no room for one. */
SharedBuffer *shared_buffer_take(SharedBuffers *buffers, size_t size);
bool shared_buffer_resize(SharedBuffers *buffers, SharedBuffer *buffer, size_t size);
/* From the front, and within its size. False leaves the cause in errno. */
bool shared_buffer_write(SharedBuffer *buffer, size_t offset, Bytes bytes);
void shared_buffer_give_back(SharedBuffers *buffers, SharedBuffer *buffer);
