/* Waiting for jobs in the store to end. */
#pragma once

#include "server/resources.h"

typedef struct JobWait JobWait;

typedef struct {
    Resources *resources;
    TAILQ_HEAD(, JobWait) all;
} JobWaits;

/* What was last seen. All of it is only lent. Without a record, `error` says why. */
typedef struct {
    json_t *record;
    Blob *result;
    const Error *error;
} JobSighting;

typedef void JobWaitDone(void *data, JobSighting sighting);

void job_waits_init(JobWaits *waits, Resources *resources);
void job_waits_wake(JobWaits *waits, const char *id);

/* Calls `done` later, when the job has ended or the time is up. */
JobWait *job_wait_start(JobWaits *waits, const char *id, double seconds, bool wants_result,
                        JobWaitDone *done, void *data);
/* Makes the next look, which it takes now, the last. */
void job_wait_hurry(JobWait *wait);
void job_wait_cancel(JobWait *wait);
