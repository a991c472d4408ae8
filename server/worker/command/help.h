#pragma once

#include "server/worker/command/arguments.h"

/* What one command takes, or with COMMAND_NONE everything. The man page is made from this text. */
void help_print(Command command);
