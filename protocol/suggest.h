/* "Did you mean ...?": the known name that is nearest to a mistyped one. */
#pragma once

#include <stddef.h>

/* Start with `{.typed = name}`, offer each known name, and read `nearest`. */
typedef struct {
    const char *typed;
    const char *nearest; /* NULL while none is near enough to be a slip */
    size_t distance;
} Suggestion;

/* `known` must outlive the suggestion. Letter case, and `-` for `_`, count for nothing. */
void suggestion_offer(Suggestion *suggestion, const char *known);
