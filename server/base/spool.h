/* Collects bytes as they arrive, in memory while they are few and else in a nameless file. The
 * loop never waits for the disk: when the spool is full, its writer pauses and has it flushed. */
#pragma once

#include "server/base/blob.h"
#include "server/base/shared_buffer.h"

/* An upload's blob always has a file, which a worker can map. */
typedef enum { SPOOL_UPLOAD, SPOOL_ANSWER, SPOOL_USE_COUNT } SpoolUse;

#define UNKNOWN_SIZE UINT64_MAX

typedef struct {
    SharedBuffers buffers;
    const char *data_dir;
    uint64_t bytes[SPOOL_USE_COUNT]; /* in spools, and in the blobs made from them */
    uint64_t byte_limit;             /* for each use */
} Spools;

typedef struct Spool Spool;

typedef enum { SPOOL_READY, SPOOL_NEEDS_FLUSH, SPOOL_FAILED } SpoolStatus;

/* Fails if so many more bytes would pass the limit. */
bool spools_have_room(Context *context, const Spools *spools, SpoolUse use, uint64_t size);

/* Errors go to `context`, which must outlive the spool. */
Spool *spool_open(Context *context, Spools *spools, SpoolUse use, uint64_t expected_size);

/* Takes what fits off the front of `bytes`; all of them if the result is SPOOL_READY. */
SpoolStatus spool_write(Spool *spool, Bytes *bytes);

/* Gives the blob, if the result is SPOOL_READY. */
SpoolStatus spool_finish(Spool *spool, Blob **blob);

/* Neither the spool nor its context may be touched until `then` has been called. */
void spool_flush(Spool *spool, Step *then, void *data);

/* `spool` may be NULL. */
void spool_close(Spool *spool);
