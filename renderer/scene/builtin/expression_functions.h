/* What a formula can call. Each function gives its value and its own derivatives, to which the
 * evaluator applies the chain rule. */
#pragma once

#include "renderer/base/bytes.h"

typedef struct {
    double value, by_first, by_second;
} Partials;

typedef struct {
    const char *name;
    int argument_count; /* with 1, the second argument is ignored */
    Partials (*apply)(double a, double b);
} ExpressionFunction;

extern const ExpressionFunction EXPRESSION_FUNCTIONS[];
extern const size_t EXPRESSION_FUNCTION_COUNT;

/* NULL for an unknown name. Letter case is ignored. */
const ExpressionFunction *expression_function_find(Bytes name);
