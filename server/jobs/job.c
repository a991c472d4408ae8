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

bool fail_queue_limit(Context *context, uint64_t limit) {
    return fail(context, ERROR_QUEUE_FULL,
                "The workers are busy and the queue holds its queue_limit of %llu jobs. Try again "
                "shortly, or send Prefer: respond-async.",
                (unsigned long long)limit);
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
