#include "renderer/scene/builtin/expression_functions.h"

#include <math.h>
#include <strings.h>

/* Name, value and derivative, in terms of the argument `a` and the value `f`. */
#define ONE_ARGUMENT_FUNCTIONS(X)                                                                  \
    X(sin, sin(a), cos(a))                                                                         \
    X(cos, cos(a), -sin(a))                                                                        \
    X(tan, tan(a), 1 + f * f)                                                                      \
    X(asin, asin(a), 1 / sqrt(1 - a * a))                                                          \
    X(acos, acos(a), -1 / sqrt(1 - a * a))                                                         \
    X(atan, atan(a), 1 / (1 + a * a))                                                              \
    X(sinh, sinh(a), cosh(a))                                                                      \
    X(cosh, cosh(a), sinh(a))                                                                      \
    X(tanh, tanh(a), 1 - f * f)                                                                    \
    X(exp, exp(a), f)                                                                              \
    X(ln, log(a), 1 / a)                                                                           \
    X(log10, log10(a), M_LOG10E / a)                                                               \
    X(sqrt, sqrt(a), 0.5 / f)                                                                      \
    X(abs, fabs(a), (a > 0) - (a < 0))                                                             \
    X(floor, floor(a), 0)                                                                          \
    X(ceil, ceil(a), 0)

#define X(name, value, derivative)                                                                 \
    static Partials apply_##name(double a, double unused) {                                        \
        (void)unused;                                                                              \
        double f = (value);                                                                        \
        return (Partials){f, (derivative), 0};                                                     \
    }
ONE_ARGUMENT_FUNCTIONS(X)
#undef X

static Partials apply_pow(double a, double b) {
    double power = pow(a, b);
    return (Partials){power, a != 0 ? b * power / a : b * pow(a, b - 1), power * log(a)};
}

/* These two pass over an undefined argument, so that max(sqrt(1 - x^2), 0) has a floor. */
static Partials apply_min(double a, double b) {
    return a <= b || isnan(b) ? (Partials){a, 1, 0} : (Partials){b, 0, 1};
}

static Partials apply_max(double a, double b) {
    return a >= b || isnan(b) ? (Partials){a, 1, 0} : (Partials){b, 0, 1};
}

static Partials apply_atan2(double a, double b) {
    double square = a * a + b * b;
    return (Partials){atan2(a, b), b / square, -a / square};
}

static Partials apply_hypot(double a, double b) {
    double length = sqrt(a * a + b * b);
    return (Partials){length, a / length, b / length};
}

/* The plane through a lattice point, with a slope that looks random, at the offset (u, v). */
static Partials lattice_plane(int64_t column, int64_t row, double u, double v) {
    uint32_t hash = (uint32_t)column * 0x9E3779B1U + (uint32_t)row * 0x85EBCA77U + 0x27D4EB2FU;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
    hash = (hash ^ hash >> 12) * 0x297A2D39U;
    hash ^= hash >> 15;
    double by_u = (hash & 0xFFFF) / 32767.5 - 1, by_v = (hash >> 16) / 32767.5 - 1;
    return (Partials){by_u * u + by_v * v, by_u, by_v};
}

/* From `from` at t = 0 to `to` at t = 1 along 6t^5 - 15t^4 + 10t^3, which leaves no crease. */
static Partials blend(Partials from, Partials to, double t, bool is_along_first) {
    double weight = t * t * t * (t * (6 * t - 15) + 10);
    double gain = 30 * t * t * (t - 1) * (t - 1) * (to.value - from.value);
    return (Partials){
        from.value + weight * (to.value - from.value),
        from.by_first + weight * (to.by_first - from.by_first) + (is_along_first ? gain : 0),
        from.by_second + weight * (to.by_second - from.by_second) + (is_along_first ? 0 : gain)};
}

/* Gradient noise: smooth hills about one unit wide, between -1 and 1. */
static Partials apply_noise(double a, double b) {
    if (!(fabs(a) < 1e15 && fabs(b) < 1e15))
        return (Partials){NAN, NAN, NAN};
    int64_t column = (int64_t)floor(a), row = (int64_t)floor(b);
    double u = a - column, v = b - row;
    Partials sides[2];
    for (int up = 0; up < 2; up++)
        sides[up] = blend(lattice_plane(column, row + up, u, v - up),
                          lattice_plane(column + 1, row + up, u - 1, v - up), u, true);
    return blend(sides[0], sides[1], v, false);
}

const ExpressionFunction EXPRESSION_FUNCTIONS[] = {
#define X(name, value, derivative) {#name, 1, apply_##name},
    ONE_ARGUMENT_FUNCTIONS(X)
#undef X
        {"log", 1, apply_ln},
    {"pow", 2, apply_pow},
    {"min", 2, apply_min},
    {"max", 2, apply_max},
    {"atan2", 2, apply_atan2},
    {"hypot", 2, apply_hypot},
    {"noise", 2, apply_noise},
};

const size_t EXPRESSION_FUNCTION_COUNT = COUNT_OF(EXPRESSION_FUNCTIONS);

const ExpressionFunction *expression_function_find(Bytes name) {
    for (size_t i = 0; i < EXPRESSION_FUNCTION_COUNT; i++) {
        const char *known = EXPRESSION_FUNCTIONS[i].name;
        if (strlen(known) == name.size &&
            strncasecmp(known, (const char *)name.data, name.size) == 0)
            return &EXPRESSION_FUNCTIONS[i];
    }
    return NULL;
}
