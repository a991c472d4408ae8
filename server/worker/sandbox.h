/* Shuts a worker in, for good. */
#pragma once

#include "renderer/base/context.h"

/* Every thread must have finished starting. From now on no thread of this process can open a file,
 * make a socket, start a program or a thread, signal another process or load code, and it can write
 * to `memory_bytes` at most. */
bool sandbox_close(Context *context, uint64_t memory_bytes);
