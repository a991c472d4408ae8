/* The limits on a hierarchy whose nodes may be used many times over. */
#pragma once

#include "renderer/base/context.h"

/* Call it for each use of a node, with the number of uses so far. Those that lead to no mesh become
 * no instances, but can multiply just as fast. */
bool check_nesting(Context *context, uint64_t depth, uint64_t use_count);
