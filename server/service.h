/* The running daemon: its parts, and the order in which they start and stop. */
#pragma once

#include "server/http/access.h"
#include "server/jobs/backlog.h"
#include "server/jobs/views.h"

typedef struct Service {
    Resources resources;
    Access access;
    JobWaits waits;
    Backlog *backlog;
    Runner runner;
    ModelViews views;
    struct HttpServer *http;
    bool is_draining;
} Service;

/* Serves until SIGTERM or SIGINT, and then until running jobs have ended. False if it could not
 * start. */
bool service_run(Context *context, const Settings *settings);
