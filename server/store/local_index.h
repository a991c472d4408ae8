/* What the embedded store's files share.
 *
 * A file is complete and in its place before the transaction that names it commits, and is removed
 * only after the one that drops it. So a crash can leave a file without a row, which the next start
 * removes, but never a row without its file. */
#pragma once

#include "server/base/data_dir.h"
#include "server/store/database.h"
#include "server/store/store.h"

/* Where a row of `records` stands. A queued job is on the shelf of its Lane. The numbers are part
 * of the store's format, and stand in the queries. */
enum { SHELF_RUNNING = 3, SHELF_FINISHED = 4, SHELF_MODELS = 5, SHELF_DELETED_MODELS = 6 };

typedef struct {
    Store store;
    const Settings *settings;
    StoreListener listener;
    Database *index;
    /* Held from before a model's file is placed or removed until its row agrees. */
    pthread_mutex_t model_files;
} LocalStore;

typedef struct {
    uint64_t count, bytes;
} Tally;

/* Within a transaction. */
Tally tally_shelves(LocalStore *local, int64_t first, int64_t last);

void local_models_install(Store *store);
bool local_models_sweep(Context *context, LocalStore *local, int64_t oldest_accepted);
/* At the start. */
bool local_models_recover(Context *context, LocalStore *local);

void local_jobs_install(Store *store);
bool local_jobs_sweep(Context *context, LocalStore *local);
bool local_jobs_recover(Context *context, LocalStore *local);
