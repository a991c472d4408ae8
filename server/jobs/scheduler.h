/* The jobs in memory, and the pool of workers that runs them. */
#pragma once

#include "server/jobs/worker.h"

typedef struct Scheduler Scheduler;

/* Offers idle workers to the jobs that wait in the store, in lanes up to `last_lane`. The result is
 * how many of them it is fetching jobs for. */
typedef size_t Refill(void *data, size_t idle_workers, Lane last_lane);

/* Must be stopped even if it leaves an error in the context. */
Scheduler *scheduler_start(Context *context, Resources *resources);
void scheduler_set_refill(Scheduler *scheduler, Refill *refill, void *data);

/* Fails if a job that came now would be refused. */
bool scheduler_has_room(Context *context, const Scheduler *scheduler, Lane lane);

/* Takes over the job, whose `done` is never called from within this. */
void scheduler_submit(Scheduler *scheduler, Job *job);

/* A job that is running gets `grace_ms` from its start, since a new worker costs more than the
 * rest of a short job. */
void scheduler_cancel(Scheduler *scheduler, Job *job, double grace_ms);

/* Gives idle workers what there is. The refill calls it when its result may have changed. */
void scheduler_dispatch(Scheduler *scheduler);

void scheduler_forget_model(Scheduler *scheduler, const char *id);

/* No job that it holds, or is yet to get, was accepted before this time. */
int64_t scheduler_oldest_job(const Scheduler *scheduler);
bool scheduler_is_ready(const Scheduler *scheduler);
void scheduler_measure(const Scheduler *scheduler, Metrics *metrics);

/* From now on, jobs that are not yet running fail with `shutting_down`. */
void scheduler_drain(Scheduler *scheduler);
/* For one without jobs. Free it with free() once the loop has ended. */
void scheduler_stop(Scheduler *scheduler);
