/* What all parts of a running daemon share. It outlives them. */
#pragma once

#include "server/base/spool.h"
#include "server/store/store.h"

typedef struct {
    uv_loop_t loop;
    const Settings *settings;
    Store *store;
    Spools spools;
    Metrics metrics;
} Resources;
