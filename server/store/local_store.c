#include "server/store/local_store.h"

#include <sys/stat.h>

#include "server/store/local_index.h"

enum { STORE_VERSION = 1 };

/* `time` is when an unfinished job or a model came, or when a job finished or a model was deleted.
 */
static const char SCHEMA[] =
    "CREATE TABLE records (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,"
    "    shelf INTEGER NOT NULL, time INTEGER NOT NULL, bytes INTEGER NOT NULL,"
    "    record TEXT NOT NULL);"
    "CREATE INDEX records_by_shelf ON records (shelf, number);"
    "CREATE INDEX records_by_time ON records (shelf, time);"
    "CREATE INDEX jobs ON records (number) WHERE shelf <= 4;"

    "CREATE TABLE uses (model TEXT NOT NULL, scene TEXT NOT NULL, PRIMARY KEY (model, scene));"
    "CREATE INDEX uses_by_scene ON uses (scene);"

    "CREATE TABLE tallies (shelf INTEGER PRIMARY KEY, count INTEGER NOT NULL DEFAULT 0,"
    "    bytes INTEGER NOT NULL DEFAULT 0);"
    "INSERT INTO tallies (shelf) VALUES (0), (1), (2), (3), (4), (5), (6);"
    "CREATE TRIGGER added AFTER INSERT ON records BEGIN"
    "    UPDATE tallies SET count = count + 1, bytes = bytes + new.bytes WHERE shelf = new.shelf;"
    "END;"
    "CREATE TRIGGER removed AFTER DELETE ON records BEGIN"
    "    UPDATE tallies SET count = count - 1, bytes = bytes - old.bytes WHERE shelf = old.shelf;"
    "END;"
    "CREATE TRIGGER moved AFTER UPDATE ON records BEGIN"
    "    UPDATE tallies SET count = count - 1, bytes = bytes - old.bytes WHERE shelf = old.shelf;"
    "    UPDATE tallies SET count = count + 1, bytes = bytes + new.bytes WHERE shelf = new.shelf;"
    "END";

Tally tally_shelves(LocalStore *local, int64_t first, int64_t last) {
    sqlite3_stmt *row = database_query(
        local->index, "SELECT sum(count), sum(bytes) FROM tallies WHERE shelf BETWEEN ? AND ?",
        "ii", first, last);
    return (Tally){(uint64_t)row_integer(row), row ? (uint64_t)sqlite3_column_int64(row, 1) : 0};
}

static bool is_reachable(Context *context, Store *store) {
    (void)context, (void)store;
    return true;
}

static bool list(Context *context, Store *store, Collection collection, uint64_t after,
                 size_t limit, json_t *records, uint64_t *next) {
    Database *index = ((LocalStore *)store)->index;
    database_begin(context, index, SURVIVES_CRASH);
    sqlite3_stmt *row = database_query(
        index,
        collection == COLLECTION_MODELS ? "SELECT record, number FROM records WHERE shelf = 5 AND "
                                          "number < ? ORDER BY number DESC"
                                        : "SELECT record, number FROM records INDEXED BY jobs"
                                          " WHERE shelf <= 4 AND number < ? ORDER BY number DESC",
        "i", after ? (int64_t)after : INT64_MAX);
    for (; row && json_array_size(records) < limit; row = database_next_row(index, row)) {
        json_array_append_new(records, row_json(row));
        after = (uint64_t)sqlite3_column_int64(row, 1);
    }
    *next = row ? after : 0;
    return database_end(index);
}

static bool measure(Context *context, Store *store, StoreUsage *usage) {
    LocalStore *local = (LocalStore *)store;
    database_begin(context, local->index, SURVIVES_CRASH);
    Tally models = tally_shelves(local, SHELF_MODELS, SHELF_MODELS);
    *usage = (StoreUsage){.models = models.count,
                          .model_bytes = models.bytes,
                          .queued_jobs = tally_shelves(local, 0, LANE_LOW).count,
                          .job_bytes = tally_shelves(local, 0, SHELF_FINISHED).bytes};
    return database_end(local->index);
}

static bool sweep(Context *context, Store *store, int64_t oldest_accepted) {
    LocalStore *local = (LocalStore *)store;
    return local_jobs_sweep(context, local) && local_models_sweep(context, local, oldest_accepted);
}

static void close_store(Store *store) {
    LocalStore *local = (LocalStore *)store;
    database_close(local->index);
    pthread_mutex_destroy(&local->model_files);
    free(local);
}

/* With a new index every file would look like the leftover of a crash, and be removed. */
static void note_file(void *has_files, const char *name, const Path *path) {
    (void)name, (void)path;
    *(bool *)has_files = true;
}

static bool index_is_in_place(Context *context, const char *data_dir, const Path *index) {
    Path models = path_of("%s/models", data_dir), jobs = path_of("%s/jobs", data_dir);
    struct stat status;
    if (stat(index->text, &status) == 0 && status.st_size > 0)
        return true;
    bool has_files = false;
    folder_visit(&models, note_file, &has_files);
    folder_visit(&jobs, note_file, &has_files);
    return !has_files || fail(context, ERROR_CONFLICT,
                              "%s has files in models/ or jobs/, but no index.db. Restore the "
                              "index, or set data_dir to an empty folder.",
                              data_dir);
}

Store *local_store_open(Context *context, const Settings *settings, StoreListener listener) {
    LocalStore *local = ALLOCATE(LocalStore);
    *local = (LocalStore){.store = {.is_reachable = is_reachable,
                                    .list = list,
                                    .measure = measure,
                                    .sweep = sweep,
                                    .close = close_store},
                          .settings = settings,
                          .listener = listener};
    local_models_install(&local->store);
    local_jobs_install(&local->store);
    pthread_mutex_init(&local->model_files, NULL);
    Path path = path_of("%s/index.db", settings->data_dir);
    if (index_is_in_place(context, settings->data_dir, &path) &&
        (local->index = database_open(context, path.text, STORE_VERSION, SCHEMA)) &&
        local_models_recover(context, local) && local_jobs_recover(context, local))
        return &local->store;
    close_store(&local->store);
    return NULL;
}
