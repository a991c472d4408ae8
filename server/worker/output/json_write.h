#pragma once

#include <jansson.h>

#include "renderer/base/sink.h"

/* Appends the value's text, with jansson's flags. Takes over the reference, which may be NULL after
 * a failure to build it. */
bool json_write(Context *context, json_t *value, size_t flags, MemorySink *text);
