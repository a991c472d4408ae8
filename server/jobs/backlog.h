/* Feeds idle workers from the jobs in the store, and writes their answers back. */
#pragma once

#include "server/jobs/job_waits.h"
#include "server/jobs/scheduler.h"

typedef struct Backlog Backlog;

/* Made before the store, which needs its listener, and started after it. */
Backlog *backlog_new(Resources *resources, JobWaits *waits);
JobListener backlog_listener(Backlog *backlog);
void backlog_start(Backlog *backlog, Scheduler *scheduler);

/* Whether it holds no job. */
bool backlog_is_idle(const Backlog *backlog);

/* It then gives up on answers that the store does not take; their jobs run again later. */
void backlog_drain(Backlog *backlog);
void backlog_stop(Backlog *backlog);
/* Once the loop has ended and the store is closed. */
void backlog_free(Backlog *backlog);
