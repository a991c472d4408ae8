/* Formulas in x and y, such as "cos(x^2 + y^2)", evaluated together with their gradient. */
#pragma once

#include "renderer/base/memory.h"

enum { EXPRESSION_BATCH = 64 };

typedef struct Expression Expression;

/* A value, and its derivatives by x and y. */
typedef struct {
    double value, dx, dy;
} Dual;

/* A fault is reported as `bad_scene` at `place`, with the number of the character. */
const Expression *expression_parse(Context *context, const char *text, Place place);

/* At up to EXPRESSION_BATCH points (x[i], y). Where the formula is undefined, so is the result. */
void expression_evaluate(const Expression *expression, const double *x, double y, size_t count,
                         Dual *results);
