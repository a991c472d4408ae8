/* Where synchronous jobs go: to this daemon's workers or, from a gateway, through the store to
 * those of another. */
#pragma once

#include "server/jobs/job_waits.h"
#include "server/jobs/scheduler.h"

typedef struct {
    Resources *resources;
    Scheduler *scheduler;
    JobWaits *waits;
    QueueCount relayed;
} Runner;

/* Fails if a job that came now would be refused. */
bool runner_has_room(Context *context, const Runner *runner, Lane lane);
/* Takes over the job, whose `done` is never called from within this. */
void runner_submit(Runner *runner, Job *job);
/* For a job that nobody waits for any more. */
void runner_cancel(Runner *runner, Job *job);
