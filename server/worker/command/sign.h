#pragma once

#include "server/worker/command/arguments.h"

/* `frustum sign URL...`: prints each URL with its expiry and signature. */
bool sign_command(Context *context, const Arguments *arguments);
