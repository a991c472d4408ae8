/* What the daemon counts. Only the loop touches it. */
#pragma once

#include "protocol/routes.h"

enum { HISTOGRAM_BUCKETS = 15, HTTP_STATUS_END = 600 };

typedef struct {
    uint64_t buckets[HISTOGRAM_BUCKETS]; /* not cumulative */
    uint64_t count;
    double sum;
} Histogram;

typedef enum { TIMED_QUEUE, TIMED_LOAD, TIMED_DRAW, TIMED_ENCODE, TIMED_STAGE_COUNT } TimedStage;
typedef enum { CACHE_MEMORY, CACHE_DISK, CACHE_SHARED, CACHE_MISS, CACHE_RESULT_COUNT } CacheResult;
typedef enum { END_CRASH, END_TIMEOUT, END_CANCEL, END_RETIRE, END_REASON_COUNT } WorkerEnd;

typedef struct {
    uint64_t models, model_bytes;
    uint64_t queued_jobs, job_bytes;
} StoreUsage;

typedef struct {
    uint64_t requests[ROUTE_COUNT][HTTP_STATUS_END];
    Histogram request_times[ROUTE_COUNT];
    uint64_t jobs[ERROR_CODE_COUNT];
    Histogram stage_times[TIMED_STAGE_COUNT];
    uint64_t cache_results[CACHE_RESULT_COUNT];
    uint64_t worker_restarts[END_REASON_COUNT];

    /* Filled in just before printing. */
    uint64_t connections, upload_bytes, waiting_jobs, workers, busy_workers;
    StoreUsage store;
} Metrics;

void histogram_add(Histogram *histogram, double milliseconds);

/* In the Prometheus text format. */
void metrics_print(const Metrics *metrics, FILE *out);
