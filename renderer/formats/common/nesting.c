#include "renderer/formats/common/nesting.h"

enum { MAX_USES_PER_INSTANCE = 4 };

bool check_nesting(Context *context, uint64_t depth, uint64_t use_count) {
    const Limits *limits = &context->limits;
    if (depth > limits->model_depth)
        return fail(context, ERROR_TOO_COMPLEX,
                    "The model's parts are nested deeper than the limit of %llu. Flatten its "
                    "hierarchy, or raise the limit on nesting.",
                    (unsigned long long)limits->model_depth);
    if (use_count / MAX_USES_PER_INSTANCE > limits->instances)
        return fail(context, ERROR_TOO_COMPLEX,
                    "The model's parts multiply beyond the limit of %llu instances. Merge some of "
                    "them, or raise the limit on instances.",
                    (unsigned long long)limits->instances);
    return true;
}
