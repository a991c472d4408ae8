/* What a result was made from: the request, and the size and time of each file. While all of that
 * stays the same, the result is up to date. */
#pragma once

#include "server/worker/command/disk.h"

bool stamp_write(Context *context, const char *path, const char *request, const Paths *files);

/* False too if there is no stamp. */
bool stamp_holds(const char *path, const char *request);
