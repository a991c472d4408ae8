/* The daemon's side of one worker process. Nothing that it sends is trusted. */
#pragma once

#include "server/jobs/job.h"
#include "server/resources.h"

typedef struct Worker Worker;

/* None is called from within one of the functions below. */
typedef struct {
    Resources *resources;
    unsigned thread_count;
    void *data;
    /* The worker has started, or has ended a job, and can take one. */
    void (*on_idle)(void *data, Worker *worker);
    /* Hands back the job, and hands over its answer. */
    void (*on_answer)(void *data, Job *job, Answer answer);
    /* The last call; the worker then frees itself. */
    void (*on_exit)(void *data, Worker *worker, WorkerEnd reason, bool had_started);
} WorkerHost;

/* NULL is an error. */
Worker *worker_start(Context *context, const WorkerHost *host);

/* For an idle worker. False if it turns out to be dead; the job is then still the caller's. */
bool worker_run(Worker *worker, Job *job, unsigned thread_count);

/* Kills the worker unless its job ends within `grace_ms` of its start. */
void worker_cut_short(Worker *worker, double grace_ms);
void worker_kill(Worker *worker, WorkerEnd reason);

/* Has the worker drop what it keeps of a deleted model. */
void worker_forget_model(Worker *worker, const char *id);

/* Whether this stored model was its last, and so is likely to be parsed there already. */
bool worker_knows_model(const Worker *worker, const char *id);
