#include "server/jobs/scheduler.h"

#include "config/machine.h"
#include "server/base/log.h"

enum { TICK_MS = 50, RESTART_PAUSE_MS = 1000 };

typedef struct {
    Worker *worker; /* NULL while a new one is due */
    Job *job;
    bool has_started;
    uint64_t idle_rank; /* 0 unless it is idle; higher for the one that worked last */
} Slot;

struct Scheduler {
    Resources *resources;
    WorkerHost host;
    uv_timer_t tick; /* runs while jobs wait or workers are missing */
    TAILQ_HEAD(JobQueue, Job) lanes[LANE_COUNT];
    QueueCount waiting;
    size_t idle_count;
    uint64_t last_rank;
    double restart_at;
    bool has_started, is_draining, is_stopped;
    Refill *refill;
    void *refill_data;
    size_t slot_count;
    Slot slots[];
};

static void on_tick(uv_timer_t *timer);

static void keep_ticking(Scheduler *scheduler) {
    if (!uv_is_active((uv_handle_t *)&scheduler->tick))
        uv_timer_start(&scheduler->tick, on_tick, TICK_MS, TICK_MS);
}

static Slot *slot_of(Scheduler *scheduler, const Worker *worker) {
    for (size_t i = 0; i < scheduler->slot_count; i++)
        if (scheduler->slots[i].worker == worker)
            return &scheduler->slots[i];
    return NULL;
}

static void set_idle(Scheduler *scheduler, Slot *slot, bool is_idle) {
    scheduler->idle_count += (size_t)is_idle - (slot->idle_rank != 0);
    slot->idle_rank = is_idle ? ++scheduler->last_rank : 0;
}

static void unqueue(Scheduler *scheduler, Job *job) {
    TAILQ_REMOVE(&scheduler->lanes[job->lane], job, link);
    queue_count_add(&scheduler->waiting, job, -1);
}

static void count_job(Metrics *metrics, const Job *job, Answer answer) {
    Error error;
    bool has_failed = answer_has_error(answer, &error);
    metrics->jobs[has_failed ? error.code : ERROR_NONE]++;
    histogram_add(&metrics->stage_times[TIMED_QUEUE], job->queue_ms);
    if (has_failed)
        return;
    histogram_add(&metrics->stage_times[TIMED_LOAD], member_number(answer.report, "load_ms"));
    histogram_add(&metrics->stage_times[TIMED_DRAW], member_number(answer.report, "draw_ms"));
    histogram_add(&metrics->stage_times[TIMED_ENCODE], member_number(answer.report, "encode_ms"));
}

static void end_job(void *data, Job *job, Answer answer) {
    Scheduler *scheduler = data;
    Slot *slot = job->worker ? slot_of(scheduler, job->worker) : NULL;
    if (slot)
        slot->job = NULL;
    if (job->done) {
        json_object_set_new(answer.report, "queue_ms", json_real(job->queue_ms));
        count_job(&scheduler->resources->metrics, job, answer);
        job->done(job->owner, answer);
    }
    answer_release(answer);
    job_free(job);
}

/* The worker that has the job's model parsed, or else the one whose caches are warmest. */
static Slot *choose_slot(Scheduler *scheduler, const Job *job) {
    const char *model = member_string(job->input, "id");
    Slot *best = scheduler->slots;
    for (Slot *slot = best; slot < scheduler->slots + scheduler->slot_count; slot++) {
        if (slot->idle_rank && model && worker_knows_model(slot->worker, model))
            return slot;
        if (slot->idle_rank > best->idle_rank)
            best = slot;
    }
    return best;
}

static double time_waited(const Job *job) {
    return job->is_claimed ? (double)MAX(wall_clock_ms() - job->accepted, 0)
                           : steady_clock_ms() - job->queued_at;
}

/* Leaves `reserved` workers idle. */
static void run_lane(Scheduler *scheduler, Lane lane, size_t reserved) {
    for (Job *job;
         scheduler->idle_count > reserved && (job = TAILQ_FIRST(&scheduler->lanes[lane]));) {
        Slot *slot = choose_slot(scheduler, job);
        size_t thread_count = MIN(scheduler->idle_count - reserved, scheduler->host.thread_count);
        set_idle(scheduler, slot, false);
        if (!worker_run(slot->worker, job, (unsigned)thread_count))
            continue;
        unqueue(scheduler, job);
        job->queue_ms = time_waited(job);
        job->worker = slot->worker;
        slot->job = job;
    }
}

void scheduler_dispatch(Scheduler *scheduler) {
    if (scheduler->is_draining)
        return;
    run_lane(scheduler, LANE_SYNCHRONOUS, 0);
    run_lane(scheduler, LANE_ASYNCHRONOUS, 0);
    size_t reserved = 0;
    if (scheduler->idle_count && scheduler->refill)
        reserved = scheduler->refill(scheduler->refill_data, scheduler->idle_count,
                                     TAILQ_EMPTY(&scheduler->lanes[LANE_LOW]) ? LANE_LOW
                                                                              : LANE_ASYNCHRONOUS);
    run_lane(scheduler, LANE_LOW, reserved);
}

static void on_idle(void *data, Worker *worker) {
    Scheduler *scheduler = data;
    Slot *slot = slot_of(scheduler, worker);
    slot->has_started = scheduler->has_started = true;
    set_idle(scheduler, slot, true);
    scheduler_dispatch(scheduler);
}

static bool fill_slots(Context *context, Scheduler *scheduler) {
    for (Slot *slot; (slot = slot_of(scheduler, NULL));)
        if (!(slot->worker = worker_start(context, &scheduler->host)))
            return false;
    return true;
}

static void replace_workers(Scheduler *scheduler) {
    if (scheduler->is_draining || steady_clock_ms() < scheduler->restart_at)
        return;
    Context context;
    context_init(&context);
    if (!fill_slots(&context, scheduler)) {
        log_error("worker_not_started", &context.error);
        scheduler->restart_at = steady_clock_ms() + RESTART_PAUSE_MS;
        scheduler->has_started = false;
    }
    context_release(&context);
}

static void on_worker_exit(void *data, Worker *worker, WorkerEnd reason, bool had_started) {
    Scheduler *scheduler = data;
    Slot *slot = slot_of(scheduler, worker);
    set_idle(scheduler, slot, false);
    if (slot->job)
        slot->job->worker = NULL;
    *slot = (Slot){0};
    if (scheduler->is_stopped)
        return;
    scheduler->resources->metrics.worker_restarts[reason]++;
    if (!had_started) {
        scheduler->restart_at = steady_clock_ms() + RESTART_PAUSE_MS;
        scheduler->has_started = false;
    }
    replace_workers(scheduler);
    keep_ticking(scheduler);
}

/* The first job of the lane that may wait no longer, or NULL. */
static Job *find_overdue(Scheduler *scheduler, Lane lane) {
    Job *job = TAILQ_FIRST(&scheduler->lanes[lane]);
    if (scheduler->is_draining)
        return job;
    while (job && job->is_claimed)
        job = TAILQ_NEXT(job, link);
    return job && time_waited(job) > 1000 * scheduler->resources->settings->queue_timeout ? job
                                                                                          : NULL;
}

/* While the queue is past its limit, the newest job of low priority; else NULL. */
static Job *find_displaced(Scheduler *scheduler) {
    if (scheduler->waiting.all <=
        scheduler->resources->settings->queue_limit + scheduler->idle_count)
        return NULL;
    Job *job = TAILQ_LAST(&scheduler->lanes[LANE_LOW], JobQueue);
    while (job && job->is_claimed)
        job = TAILQ_PREV(job, JobQueue, link);
    return job;
}

static void turn_down(Scheduler *scheduler, Job *job, Answer answer) {
    unqueue(scheduler, job);
    job->queue_ms = time_waited(job);
    end_job(scheduler, job, answer);
}

static void on_tick(uv_timer_t *timer) {
    Scheduler *scheduler = timer->data;
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        for (Job *job; (job = find_overdue(scheduler, lane));) {
            turn_down(scheduler, job,
                      scheduler->is_draining
                          ? answer_of_shutdown()
                          : answer_of_long_wait(scheduler->resources->settings->queue_timeout));
        }
    }
    for (Job *job; (job = find_displaced(scheduler));)
        turn_down(scheduler, job, answer_of_displacement());
    replace_workers(scheduler);
    if (!scheduler->waiting.all && !slot_of(scheduler, NULL))
        uv_timer_stop(timer);
}

Scheduler *scheduler_start(Context *context, Resources *resources) {
    size_t slot_count = resources->settings->workers;
    Scheduler *scheduler = must_have(calloc(1, sizeof *scheduler + slot_count * sizeof(Slot)));
    scheduler->resources = resources;
    scheduler->slot_count = slot_count;
    scheduler->host =
        (WorkerHost){.resources = resources,
                     .thread_count = MIN(MIN(slot_count, MAX_THREADS), machine_cpu_count()),
                     .data = scheduler,
                     .on_idle = on_idle,
                     .on_answer = end_job,
                     .on_exit = on_worker_exit};
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        TAILQ_INIT(&scheduler->lanes[lane]);
    uv_timer_init(&resources->loop, &scheduler->tick);
    scheduler->tick.data = scheduler;
    fill_slots(context, scheduler);
    return scheduler;
}

void scheduler_set_refill(Scheduler *scheduler, Refill *refill, void *data) {
    scheduler->refill = refill;
    scheduler->refill_data = data;
}

bool scheduler_has_room(Context *context, const Scheduler *scheduler, Lane lane) {
    if (!scheduler->slot_count)
        return fail(context, ERROR_UNAVAILABLE,
                    "This daemon has no workers, and no cluster to pass the job to. Set workers or "
                    "nats.");
    uint64_t limit = scheduler->resources->settings->queue_limit;
    return queue_count_rivals(scheduler->waiting, lane) < limit + scheduler->idle_count ||
           fail_queue_limit(context, limit);
}

void scheduler_submit(Scheduler *scheduler, Job *job) {
    job->queued_at = steady_clock_ms();
    TAILQ_INSERT_TAIL(&scheduler->lanes[job->lane], job, link);
    queue_count_add(&scheduler->waiting, job, 1);
    scheduler_dispatch(scheduler);
    if (!job->worker)
        keep_ticking(scheduler);
}

void scheduler_cancel(Scheduler *scheduler, Job *job, double grace_ms) {
    job->done = NULL;
    if (job->worker) {
        worker_cut_short(job->worker, grace_ms);
    } else {
        unqueue(scheduler, job);
        job_free(job);
    }
}

void scheduler_forget_model(Scheduler *scheduler, const char *id) {
    for (size_t i = 0; i < scheduler->slot_count; i++)
        if (scheduler->slots[i].worker)
            worker_forget_model(scheduler->slots[i].worker, id);
}

int64_t scheduler_oldest_job(const Scheduler *scheduler) {
    int64_t oldest = wall_clock_ms() + 1; /* the sweep that asks may run much later */
    for (size_t i = 0; i < scheduler->slot_count; i++)
        if (scheduler->slots[i].job)
            oldest = MIN(oldest, scheduler->slots[i].job->accepted);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        for (const Job *job = TAILQ_FIRST(&scheduler->lanes[lane]); job;
             job = TAILQ_NEXT(job, link))
            oldest = MIN(oldest, job->accepted);
    return oldest;
}

bool scheduler_is_ready(const Scheduler *scheduler) {
    bool has_worker = false;
    for (size_t i = 0; i < scheduler->slot_count; i++)
        has_worker |= scheduler->slots[i].has_started;
    /* Workers that are being replaced count too, unless the last start failed. */
    return has_worker || scheduler->has_started || !scheduler->slot_count;
}

void scheduler_measure(const Scheduler *scheduler, Metrics *metrics) {
    metrics->waiting_jobs = scheduler->waiting.all;
    metrics->workers = metrics->busy_workers = 0;
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        metrics->workers += scheduler->slots[i].has_started;
        metrics->busy_workers += scheduler->slots[i].job != NULL;
    }
}

void scheduler_drain(Scheduler *scheduler) {
    scheduler->is_draining = true;
    keep_ticking(scheduler);
}

void scheduler_stop(Scheduler *scheduler) {
    scheduler->is_draining = scheduler->is_stopped = true;
    for (size_t i = 0; i < scheduler->slot_count; i++)
        if (scheduler->slots[i].worker)
            worker_kill(scheduler->slots[i].worker, END_RETIRE);
    uv_close((uv_handle_t *)&scheduler->tick, NULL);
}
