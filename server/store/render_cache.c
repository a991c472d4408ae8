#include "server/store/render_cache.h"

#include <unistd.h>

#include "server/base/data_dir.h"
#include "server/base/log.h"
#include "server/store/database.h"

enum { CACHE_VERSION = 1, BOOKKEEPING_BYTES = 512, MAX_BYTES_IN_MEMORY = 1 << 20 };

/* Bodies have a table of their own, so that noting a use does not write them again. */
static const char SCHEMA[] =
    "CREATE TABLE entries (number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE,"
    "                      model TEXT NOT NULL, used INTEGER NOT NULL, bytes INTEGER NOT NULL);"
    "CREATE INDEX entries_by_model ON entries (model);"
    "CREATE INDEX entries_by_use ON entries (used);"
    "CREATE TABLE answers (number INTEGER PRIMARY KEY, report TEXT NOT NULL, body BLOB NOT NULL);"
    "CREATE TABLE total (bytes INTEGER NOT NULL);"
    "INSERT INTO total VALUES (0);"
    "CREATE TRIGGER added AFTER INSERT ON entries BEGIN"
    "    UPDATE total SET bytes = bytes + new.bytes; END;"
    "CREATE TRIGGER removed AFTER DELETE ON entries BEGIN"
    "    UPDATE total SET bytes = bytes - old.bytes;"
    "    DELETE FROM answers WHERE number = old.number; END";

struct RenderCache {
    Database *database;
    Database *reader; /* so that a miss does not wait while an answer is written */
    const char *data_dir;
    uint64_t byte_limit;
};

static void make_room(RenderCache *cache, uint64_t bytes) {
    while ((uint64_t)row_integer(database_query(cache->database, "SELECT bytes FROM total", "")) >
           cache->byte_limit - bytes)
        database_query(cache->database,
                       "DELETE FROM entries WHERE number ="
                       " (SELECT number FROM entries ORDER BY used LIMIT 1)",
                       "");
}

RenderCache *render_cache_open(Context *context, const char *data_dir, uint64_t byte_limit) {
    const char *path = memory_format(context, "%s/cache.db", data_dir);
    Database *database = path ? database_open(context, path, CACHE_VERSION, SCHEMA) : NULL;
    if (path && !database) { /* it is damaged, or from another version */
        log_error("render_cache_discarded", &context->error);
        context->error = (Error){0};
        unlink(path);
        database = database_open(context, path, CACHE_VERSION, SCHEMA);
    }
    Database *reader = database ? database_open(context, path, CACHE_VERSION, SCHEMA) : NULL;
    if (!reader) {
        database_close(database);
        return NULL;
    }
    RenderCache *cache = ALLOCATE(RenderCache);
    *cache = (RenderCache){database, reader, data_dir, byte_limit};
    database_begin(context, database, SURVIVES_CRASH);
    make_room(cache, 0);
    database_end(database);
    context->error = (Error){0}; /* the next answer tries again */
    return cache;
}

void render_cache_close(RenderCache *cache) {
    if (!cache)
        return;
    database_close(cache->reader);
    database_close(cache->database);
    free(cache);
}

/* A large body goes out from a file, so that slow readers cannot fill the memory. */
static Blob *copy_body(Context *context, const RenderCache *cache, Bytes body) {
    int file = body.size > MAX_BYTES_IN_MEMORY ? nameless_file(context, cache->data_dir) : -1;
    if (file >= 0 && write_piece(context, &file, body))
        return blob_of_file(file);
    if (file >= 0)
        close(file);
    return blob_of_memory(memcpy(must_have(malloc(body.size)), body.data, body.size), body.size);
}

static void note_use(Context *context, RenderCache *cache, const char *key) {
    database_begin(context, cache->database, SURVIVES_CRASH);
    database_query(cache->database, "UPDATE entries SET used = ? WHERE key = ?", "it",
                   wall_clock_ms(), key);
    database_end(cache->database);
}

Answer render_cache_find(RenderCache *cache, const char *key) {
    Context context;
    context_init(&context);
    database_begin(&context, cache->reader, SURVIVES_CRASH);
    sqlite3_stmt *row = database_query(
        cache->reader, "SELECT report, body FROM entries JOIN answers USING (number) WHERE key = ?",
        "t", key);
    Answer answer = {row_json(row), NULL};
    if (answer.report) {
        Bytes body = {.data = sqlite3_column_blob(row, 1)};
        body.size = (size_t)sqlite3_column_bytes(row, 1);
        answer.body = copy_body(&context, cache, body);
    }
    database_end(cache->reader);
    if (answer.report)
        note_use(&context, cache, key);
    context_release(&context);
    return answer;
}

bool render_cache_add(Context *context, RenderCache *cache, const char *key, const char *model_id,
                      Answer answer) {
    uint64_t bytes = answer.body->size + BOOKKEEPING_BYTES;
    if (!answer.body->data || bytes > cache->byte_limit ||
        !data_dir_has_room(cache->data_dir, 2 * bytes)) /* it passes through the write-ahead log */
        return true;
    database_begin(context, cache->database, SURVIVES_CRASH);
    database_query(cache->database, "DELETE FROM entries WHERE key = ?", "t", key);
    make_room(cache, bytes);
    database_query(cache->database, "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", "ttii", key,
                   model_id, wall_clock_ms(), bytes);
    database_query(cache->database, "INSERT INTO answers VALUES (last_insert_rowid(), ?, ?)", "jb",
                   answer.report, (Bytes){answer.body->data, answer.body->size});
    return database_end(cache->database);
}

void render_cache_forget(RenderCache *cache, const char *model_id) {
    Context context;
    context_init(&context);
    database_begin(&context, cache->database, SURVIVES_CRASH);
    database_query(cache->database, "DELETE FROM entries WHERE model = ?", "t", model_id);
    if (!database_end(cache->database))
        log_error("answers_not_forgotten", &context.error);
    context_release(&context);
}
