#pragma once

#include "server/worker/command/arguments.h"

/* `--output-dir`: many models at once, each in a process of its own, so that one that crashes or
 * hangs fails alone. It reports failed models itself; the context holds only an error of the whole.
 */
bool batch_command(Context *context, const Arguments *arguments);
