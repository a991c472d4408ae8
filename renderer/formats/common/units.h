/* The units of length that the facts name. Each function gives NULL for any other. */
#pragma once

#include "renderer/base/context.h"

/* In any letter case, as 3MF and AMF spell them. Any other gives a warning. */
const char *unit_by_name(Context *context, const char *name);
const char *unit_by_length(double meters);
