#include "server/base/shared_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include "server/base/log.h"

/* A buffer is cut down for a smaller upload only if it keeps half of its pages, or loses few. */
enum { FEW_BYTES = 256 << 10, MAX_CANDIDATES = 64 };

void shared_buffers_init(SharedBuffers *buffers, uv_loop_t *loop, uint64_t byte_limit) {
    *buffers = (SharedBuffers){.loop = loop, .byte_limit = byte_limit};
    TAILQ_INIT(&buffers->idle);
}

static void free_pages(void *data) {
    SharedBuffer *buffer = data;
    munmap(buffer->data, MAX_SHARED_BUFFER_BYTES);
    /* A worker may still have it mapped. */
    if (ftruncate(buffer->file, 0) != 0)
        log_event("warning", "buffer_not_freed", NULL);
    close(buffer->file);
}

static void destroy(SharedBuffers *buffers, SharedBuffer *buffer) {
    buffers->bytes -= buffer->size;
    offload(buffers->loop, free_pages, free, buffer);
}

static bool destroy_oldest(SharedBuffers *buffers, double idle_ms) {
    SharedBuffer *oldest = TAILQ_LAST(&buffers->idle, IdleBuffers);
    if (!oldest || steady_clock_ms() - oldest->idle_since < idle_ms)
        return false;
    TAILQ_REMOVE(&buffers->idle, oldest, link);
    destroy(buffers, oldest);
    return true;
}

void shared_buffers_trim(SharedBuffers *buffers, double idle_ms) {
    while (destroy_oldest(buffers, idle_ms))
        continue;
}

static SharedBuffer *create(SharedBuffers *buffers) {
    int file = memfd_create("upload", MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    void *data = mmap(NULL, MAX_SHARED_BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (data == MAP_FAILED) {
        close(file);
        return NULL;
    }
    SharedBuffer *buffer = ALLOCATE(SharedBuffer);
    *buffer = (SharedBuffer){.serial = ++buffers->last_serial, .file = file, .data = data};
    return buffer;
}

static size_t misfit(const SharedBuffer *buffer, size_t size) {
    return MAX(buffer->size, size) - MIN(buffer->size, size);
}

static SharedBuffer *take_nearest(SharedBuffers *buffers, size_t size) {
    SharedBuffer *nearest = NULL, *buffer = TAILQ_FIRST(&buffers->idle);
    for (int i = 0; buffer && i < MAX_CANDIDATES; i++, buffer = TAILQ_NEXT(buffer, link))
        if (buffer->size <= 2 * size + FEW_BYTES &&
            (!nearest || misfit(buffer, size) < misfit(nearest, size)))
            nearest = buffer;
    if (nearest)
        TAILQ_REMOVE(&buffers->idle, nearest, link);
    return nearest;
}

bool shared_buffer_resize(SharedBuffers *buffers, SharedBuffer *buffer, size_t size) {
    if (size == buffer->size)
        return true;
    while (buffers->bytes - buffer->size + size > buffers->byte_limit)
        if (!destroy_oldest(buffers, 0))
            return false;
    if (ftruncate(buffer->file, (off_t)size) != 0)
        return false;
    buffers->bytes = buffers->bytes - buffer->size + size;
    buffer->size = size;
    buffer->paged_size = MIN(buffer->paged_size, size);
    return true;
}

SharedBuffer *shared_buffer_take(SharedBuffers *buffers, size_t size) {
    if (size > MIN(MAX_SHARED_BUFFER_BYTES, buffers->byte_limit))
        return NULL;
    SharedBuffer *buffer = take_nearest(buffers, size);
    buffer = buffer ? buffer : create(buffers);
    if (buffer && !shared_buffer_resize(buffers, buffer, size)) {
        destroy(buffers, buffer);
        return NULL;
    }
    return buffer;
}

/* A copy through the mapping is three times as fast into pages that are there, and half as fast
 * into new ones. */
bool shared_buffer_write(SharedBuffer *buffer, size_t offset, Bytes bytes) {
    if (offset + bytes.size <= buffer->paged_size) {
        memcpy(buffer->data + offset, bytes.data, bytes.size);
        return true;
    }
    buffer->paged_size = offset + bytes.size;
    return pwrite(buffer->file, bytes.data, bytes.size, (off_t)offset) == (ssize_t)bytes.size;
}

void shared_buffer_give_back(SharedBuffers *buffers, SharedBuffer *buffer) {
    buffer->idle_since = steady_clock_ms();
    TAILQ_INSERT_HEAD(&buffers->idle, buffer, link);
}
