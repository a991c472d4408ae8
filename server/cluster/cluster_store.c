#include "server/cluster/cluster_store.h"

#include "server/base/log.h"
#include "server/cluster/cluster.h"

enum { SWEEP_MS = 500 }; /* the rest waits for the next one */

static void hear_job_ended(void *data, const char *id) {
    const Cluster *cluster = data;
    cluster->listener.notify(cluster->listener.data, JOB_HAS_ENDED, id);
}

static void hear_model_deleted(void *data, const char *id) {
    const Cluster *cluster = data;
    cluster->listener.notify(cluster->listener.data, MODEL_WAS_DELETED, id);
}

static void hear_object_unused(void *cluster, const char *name) {
    copies_forget(&((Cluster *)cluster)->copies, name);
}

static void wake_workers(void *data) {
    const Cluster *cluster = data;
    cluster->listener.notify(cluster->listener.data, JOB_WAS_QUEUED, "");
}

static void hear_offer(void *cluster, const char *unused) {
    (void)unused;
    queue_consider_offer(&((Cluster *)cluster)->queue, wake_workers, cluster);
}

static void hear_open_offer(void *cluster, const char *unused) {
    (void)unused;
    wake_workers(cluster);
}

enum { GATEWAY_TOPIC_COUNT = 2 };

static const Topic TOPICS[] = {
    {SUBJECT_JOB_ENDED, NULL, hear_job_ended},
    {SUBJECT_MODEL_DELETED, NULL, hear_model_deleted},
    {SUBJECT_OBJECT_UNUSED, NULL, hear_object_unused},
    {SUBJECT_OFFER, QUEUE_CONSUMER, hear_offer},
    {SUBJECT_OPEN_OFFER, NULL, hear_open_offer},
};

Cluster *cluster_enter(Context *context, Store *store) {
    Cluster *cluster = (Cluster *)store;
    if (link_is_up(context, cluster->link) && !cluster->is_set_up)
        context_fail(context, ERROR_UNAVAILABLE, (Place){0},
                     "JetStream is not ready; the daemon's log says why. Try again shortly.");
    return cluster;
}

static bool is_reachable(Context *context, Store *store) {
    cluster_enter(context, store);
    return is_sound(context);
}

static bool list(Context *context, Store *store, Collection collection, uint64_t after,
                 size_t limit, json_t *records, uint64_t *next) {
    const Link *link = cluster_enter(context, store)->link;
    Stream stream = collection == COLLECTION_MODELS ? STREAM_MODELS : STREAM_JOB_LIST;
    uint64_t place = after ? after : stream_state(context, link, stream).last + 1;
    *next = 0;
    for (Entry entry; !*next && (entry = entry_before(context, link, stream, place)).sequence;) {
        json_t *record = stream == STREAM_MODELS ? json_incref(entry.value)
                                                 : job_of_listing(context, link, entry);
        if (record && json_array_size(records) == limit)
            *next = place;
        else if (record)
            json_array_append(records, record);
        place = entry.sequence;
        json_decref(record);
        json_decref(entry.value);
    }
    return is_sound(context);
}

static bool measure(Context *context, Store *store, StoreUsage *usage) {
    Cluster *cluster = cluster_enter(context, store);
    QueueLengths lengths = queue_lengths(context, &cluster->queue);
    usage->queued_jobs = queue_waiting_before(&lengths, LANE_COUNT);
    usage->job_bytes = stream_state(context, cluster->link, STREAM_JOB_BYTES).bytes;
    usage->models = stream_state(context, cluster->link, STREAM_MODELS).count;
    usage->model_bytes = stream_state(context, cluster->link, STREAM_MODEL_BYTES).bytes;
    return is_sound(context);
}

/* NATS may have come back empty, or with the streams of a newer Frustum. */
static bool set_up(Context *context, Cluster *cluster) {
    if (link_connect(context, cluster->link) && !cluster->is_set_up) {
        cluster->next_to_expire = 0;
        streams_set_up(context, cluster->link, cluster->settings->nats_replicas);
    }
    cluster->is_set_up = is_sound(context);
    return is_sound(context);
}

/* Logs each trouble once, and not each second. */
static void note_outcome(Context *context, Cluster *cluster) {
    if (!is_sound(context) && strcmp(context->error.detail, cluster->last_trouble.detail) != 0)
        log_error("nats_not_ready", &context->error);
    cluster->last_trouble = context->error;
    context->error = (Error){0};
}

/* Also the check of JetStream's health on which readiness rests. */
static bool sweep(Context *context, Store *store, int64_t oldest_accepted) {
    Cluster *cluster = (Cluster *)store;
    if (pthread_mutex_trylock(&cluster->sweeping) != 0)
        return true;
    if (set_up(context, cluster)) {
        cluster_jobs_sweep(context, cluster, steady_clock_ms() + SWEEP_MS);
        cluster_models_sweep(context, cluster, oldest_accepted, steady_clock_ms() + SWEEP_MS);
        for (size_t i = 0; i < COUNT_OF(cluster->audits); i++)
            objects_audit(context, cluster->link, &cluster->audits[i],
                          steady_clock_ms() + SWEEP_MS);
        if (context->error.code == ERROR_UNAVAILABLE)
            cluster->is_set_up = false;
    }
    note_outcome(context, cluster);
    pthread_mutex_unlock(&cluster->sweeping);
    return true;
}

static void close_store(Store *store) {
    Cluster *cluster = (Cluster *)store;
    keeper_stop(cluster->keeper);
    link_free(cluster->link);
    queue_destroy(&cluster->queue);
    copies_destroy(&cluster->copies);
    pthread_mutex_destroy(&cluster->sweeping);
    free(cluster);
}

Store *cluster_store_open(Context *context, const Settings *settings, StoreListener listener) {
    Cluster *cluster = ALLOCATE(Cluster);
    *cluster = (Cluster){.store = {.is_shared = true,
                                   .is_reachable = is_reachable,
                                   .list = list,
                                   .measure = measure,
                                   .sweep = sweep,
                                   .close = close_store},
                         .settings = settings,
                         .listener = listener,
                         .audits = {{STREAM_MODEL_BYTES, model_holds_object, 0},
                                    {STREAM_JOB_BYTES, job_holds_object, 0}}};
    cluster_models_install(&cluster->store);
    cluster_jobs_install(&cluster->store);
    pthread_mutex_init(&cluster->sweeping, NULL);
    cluster->link = link_new(context, settings, TOPICS,
                             settings->workers ? COUNT_OF(TOPICS) : GATEWAY_TOPIC_COUNT, cluster);
    queue_init(&cluster->queue, cluster->link);
    cluster->keeper = keeper_start(cluster->link);
    if (copies_init(context, &cluster->copies, settings, cluster->link) && cluster->link &&
        (set_up(context, cluster) || context->error.code == ERROR_UNAVAILABLE ||
         context->error.code == ERROR_STORAGE_FULL)) {
        note_outcome(context, cluster);
        return &cluster->store;
    }
    close_store(&cluster->store);
    return NULL;
}
