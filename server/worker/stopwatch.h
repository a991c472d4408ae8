#pragma once

#include <time.h>

typedef struct {
    double last_ms;
} Stopwatch;

/* The milliseconds since the last lap. */
static inline double stopwatch_lap(Stopwatch *stopwatch) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double before = stopwatch->last_ms;
    stopwatch->last_ms = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
    return stopwatch->last_ms - before;
}

static inline Stopwatch stopwatch_start(void) {
    Stopwatch stopwatch = {0};
    stopwatch_lap(&stopwatch);
    return stopwatch;
}
