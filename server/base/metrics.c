#include "server/base/metrics.h"

#include <inttypes.h>

static const double BUCKET_SECONDS[HISTOGRAM_BUCKETS] = {
    0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60};

static const char *const STAGE_NAMES[] = {"queue", "load", "draw", "encode"};
static const char *const CACHE_RESULT_NAMES[] = {"memory_hit", "disk_hit", "shared", "miss"};
static const char *const END_NAMES[] = {"crash", "timeout", "cancel", "retire"};

void histogram_add(Histogram *histogram, double milliseconds) {
    double seconds = milliseconds / 1000;
    size_t bucket = 0;
    while (bucket < HISTOGRAM_BUCKETS && seconds > BUCKET_SECONDS[bucket])
        bucket++;
    if (bucket < HISTOGRAM_BUCKETS)
        histogram->buckets[bucket]++;
    histogram->count++;
    histogram->sum += seconds;
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP frustum_%s %s\n# TYPE frustum_%s %s\n", name, help, name, type);
}

static void print_gauge(FILE *out, const char *name, const char *help, uint64_t value) {
    print_heading(out, name, "gauge", help);
    fprintf(out, "frustum_%s %" PRIu64 "\n", name, value);
}

static void print_count(FILE *out, const char *name, const char *label, const char *value,
                        uint64_t count) {
    fprintf(out, "frustum_%s{%s=\"%s\"} %" PRIu64 "\n", name, label, value, count);
}

static void print_histogram(FILE *out, const char *name, const char *label, const char *value,
                            const Histogram *histogram) {
    uint64_t total = 0;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
        total += histogram->buckets[i];
        fprintf(out, "frustum_%s_bucket{%s=\"%s\",le=\"%g\"} %" PRIu64 "\n", name, label, value,
                BUCKET_SECONDS[i], total);
    }
    fprintf(out, "frustum_%s_bucket{%s=\"%s\",le=\"+Inf\"} %" PRIu64 "\n", name, label, value,
            histogram->count);
    fprintf(out, "frustum_%s_sum{%s=\"%s\"} %.6f\n", name, label, value, histogram->sum);
    fprintf(out, "frustum_%s_count{%s=\"%s\"} %" PRIu64 "\n", name, label, value, histogram->count);
}

static void print_requests(const Metrics *metrics, FILE *out) {
    print_heading(out, "requests_total", "counter", "Requests; status 499 if the client left.");
    for (size_t route = 0; route < ROUTE_COUNT; route++)
        for (size_t status = 0; status < HTTP_STATUS_END; status++)
            if (metrics->requests[route][status])
                fprintf(out, "frustum_requests_total{route=\"%s\",status=\"%zu\"} %" PRIu64 "\n",
                        ROUTES[route].name, status, metrics->requests[route][status]);
    print_heading(out, "request_seconds", "histogram", "From the headers to the answer's end.");
    for (size_t route = 0; route < ROUTE_COUNT; route++)
        if (metrics->request_times[route].count)
            print_histogram(out, "request_seconds", "route", ROUTES[route].name,
                            &metrics->request_times[route]);
}

static void print_jobs(const Metrics *metrics, FILE *out) {
    print_heading(out, "jobs_total", "counter", "Jobs that ended, by error code.");
    for (size_t code = 0; code < ERROR_CODE_COUNT; code++)
        if (code == ERROR_NONE || metrics->jobs[code])
            print_count(out, "jobs_total", "code", ERROR_KINDS[code].code, metrics->jobs[code]);
    print_heading(out, "job_stage_seconds", "histogram", "A job's wait, and its stages.");
    for (size_t i = 0; i < TIMED_STAGE_COUNT; i++)
        print_histogram(out, "job_stage_seconds", "stage", STAGE_NAMES[i],
                        &metrics->stage_times[i]);
    print_heading(out, "cache_requests_total", "counter", "Requests for views of stored models.");
    for (size_t i = 0; i < CACHE_RESULT_COUNT; i++)
        print_count(out, "cache_requests_total", "result", CACHE_RESULT_NAMES[i],
                    metrics->cache_results[i]);
    print_heading(out, "worker_restarts_total", "counter", "Workers that were replaced.");
    for (size_t i = 0; i < END_REASON_COUNT; i++)
        print_count(out, "worker_restarts_total", "reason", END_NAMES[i],
                    metrics->worker_restarts[i]);
}

void metrics_print(const Metrics *metrics, FILE *out) {
    print_requests(metrics, out);
    print_jobs(metrics, out);
    print_heading(out, "queue_depth", "gauge", "Jobs that wait for a worker.");
    print_count(out, "queue_depth", "queue", "synchronous", metrics->waiting_jobs);
    print_count(out, "queue_depth", "queue", "asynchronous", metrics->store.queued_jobs);
    print_gauge(out, "workers", "Workers that have started.", metrics->workers);
    print_gauge(out, "workers_busy", "Workers that have a job.", metrics->busy_workers);
    print_gauge(out, "connections", "Open connections.", metrics->connections);
    print_gauge(out, "upload_bytes", "Uploads in flight.", metrics->upload_bytes);
    print_gauge(out, "models", "Stored models.", metrics->store.models);
    print_gauge(out, "model_bytes", "The size of the stored models.", metrics->store.model_bytes);
    print_gauge(out, "job_bytes", "Inputs and results of asynchronous jobs.",
                metrics->store.job_bytes);
}
