#include "server/jobs/job.h"

Job *job_new(Lane lane, Operation operation, json_t *options, json_t *input, Blob *body) {
    Job *job = ALLOCATE(Job);
    *job = (Job){.lane = lane,
                 .operation = operation,
                 .options = json_incref(options),
                 .input = json_incref(input),
                 .body = blob_retain(body),
                 .accepted = wall_clock_ms()};
    return job;
}

void job_free(Job *job) {
    json_decref(job->options);
    json_decref(job->input);
    blob_release(job->body);
    free(job);
}

void queue_count_add(QueueCount *count, const Job *job, int change) {
    if (job->is_claimed)
        return;
    count->all += (size_t)change;
    count->low += job->lane == LANE_LOW ? (size_t)change : 0;
}

size_t queue_count_rivals(QueueCount count, Lane lane) {
    return lane == LANE_LOW ? count.all : count.all - count.low;
}

bool fail_queue_limit(Context *context, uint64_t limit) {
    return fail(context, ERROR_QUEUE_FULL,
                "The workers are busy and the queue holds its queue_limit of %llu jobs. Try again "
                "shortly, or send Prefer: respond-async.",
                (unsigned long long)limit);
}

Answer answer_of_displacement(void) {
    return answer_of_failure(ERROR_QUEUE_FULL,
                             "The queue reached queue_limit, and this job of low priority gave its "
                             "place to a normal one. Try again, or send Prefer: respond-async.");
}

Answer answer_of_long_wait(double seconds) {
    return answer_of_failure(ERROR_QUEUE_TIMEOUT,
                             "No worker came free within queue_timeout, %g s. Try again, or send "
                             "Prefer: respond-async.",
                             seconds);
}

Answer answer_of_shutdown(void) {
    return answer_of_failure(ERROR_SHUTTING_DOWN, SHUTDOWN_DETAIL);
}
