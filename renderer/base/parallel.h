/* Spare cores for one job. No result may depend on how many threads took part. */
#pragma once

#include "renderer/base/context.h"

enum { MAX_THREADS = 8 };

/* Starts `thread_count - 1` helpers, which sleep between jobs. NULL if there would be none. */
ThreadPool *thread_pool_start(unsigned thread_count);
void thread_pool_stop(ThreadPool *pool);

/* `thread` is below MAX_THREADS and `context->thread_count`, and tells apart the calls that run at
 * the same time, for scratch space. */
typedef void ParallelBody(void *shared, size_t index, unsigned thread);

/* Calls `body` once for each index below `count`, starting them in order, and waits for all. A
 * loop inside a body runs on that body's thread alone, as thread 0. The result is false if the
 * context holds an error afterwards. */
bool parallel_for(Context *context, size_t count, ParallelBody *body, void *shared);
