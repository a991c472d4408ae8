#include "server/cluster/keeper.h"

struct Keeper {
    const Link *link;
    pthread_t thread;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t has_news;
    json_t *receipts; /* those that are due, as a set */
    bool is_stopping;
};

/* NULL once it is to stop. */
static json_t *wait_for_receipts(Keeper *keeper) {
    pthread_mutex_lock(&keeper->lock);
    while (!json_object_size(keeper->receipts) && !keeper->is_stopping)
        pthread_cond_wait(&keeper->has_news, &keeper->lock);
    json_t *receipts = keeper->is_stopping ? NULL : json_copy(keeper->receipts);
    json_object_clear(keeper->receipts);
    pthread_mutex_unlock(&keeper->lock);
    return receipts;
}

static void *send_renewals(void *data) {
    Keeper *keeper = data;
    for (json_t *receipts; (receipts = wait_for_receipts(keeper)); json_decref(receipts)) {
        const char *receipt;
        json_t *unused;
        json_object_foreach (receipts, receipt, unused)
            link_tell(keeper->link, receipt, "+WPI");
    }
    return NULL;
}

Keeper *keeper_start(const Link *link) {
    Keeper *keeper = ALLOCATE(Keeper);
    *keeper = (Keeper){.link = link,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .has_news = PTHREAD_COND_INITIALIZER,
                       .receipts = json_object()};
    if (pthread_create(&keeper->thread, NULL, send_renewals, keeper) != 0)
        abort();
    return keeper;
}

void keeper_stop(Keeper *keeper) {
    pthread_mutex_lock(&keeper->lock);
    keeper->is_stopping = true;
    pthread_cond_signal(&keeper->has_news);
    pthread_mutex_unlock(&keeper->lock);
    pthread_join(keeper->thread, NULL);
    json_decref(keeper->receipts);
    free(keeper);
}

void keeper_renew(Keeper *keeper, const char *receipt) {
    pthread_mutex_lock(&keeper->lock);
    json_object_set_new(keeper->receipts, receipt, json_true());
    pthread_cond_signal(&keeper->has_news);
    pthread_mutex_unlock(&keeper->lock);
}
