/* Clocks, small allocations and work off the loop: what every part of the daemon uses. */
#pragma once

#include <stdlib.h>
#include <sys/queue.h>
#include <uv.h>

#include "protocol/json_members.h"
#include "renderer/base/memory.h"

/* Milliseconds: since 1970, and on a clock that is never set. */
int64_t wall_clock_ms(void);
double steady_clock_ms(void);

enum { TIME_TEXT_SIZE = 64 };

/* RFC 3339, in UTC. */
void time_format(int64_t wall_ms, char text[TIME_TEXT_SIZE]);

/* For bookkeeping, without which the daemon cannot go on: these abort rather than fail. */
__attribute__((returns_nonnull)) void *must_have(void *allocation);
#define ALLOCATE(Type) ((Type *)must_have(calloc(1, sizeof(Type))))

/* Compact JSON, which the caller frees. */
char *json_to_text(const json_t *value);

typedef void Step(void *data);

/* Runs `work` on one of libuv's threads, and after that `then` on the loop. */
void offload(uv_loop_t *loop, Step *work, Step *then, void *data);

/* Fails with `storage_full` or `internal`, as errno says. `action` is like "write a model". */
bool fail_with_errno(Context *context, const char *action);
