#pragma once

#include "protocol/options/options.h"
#include "tests/support/testing.h"

/* Splits a query at & and =, and decodes nothing. */
static inline OptionTexts option_texts_of(Context *context, const char *query) {
    OptionTexts texts = {0};
    char *rest = memory_format(context, "%s", query);
    for (char *pair; (pair = strsep(&rest, "&"));) {
        const char *name = strsep(&pair, "=");
        assert_true(array_push(context, &texts, (OptionText){name, pair}));
    }
    return texts;
}
