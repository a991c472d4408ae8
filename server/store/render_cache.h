/* Cached answers on disk, of which the least recently used go first. Any thread may call, and each
 * call blocks. Losing the cache loses nothing but time. */
#pragma once

#include "server/base/answer.h"

typedef struct RenderCache RenderCache;

/* NULL is an error. */
RenderCache *render_cache_open(Context *context, const char *data_dir, uint64_t byte_limit);
/* `cache` may be NULL. */
void render_cache_close(RenderCache *cache);

/* The report is NULL if there is none. */
Answer render_cache_find(RenderCache *cache, const char *key);
/* Leaves out an answer that was too large to stay in memory. */
bool render_cache_add(Context *context, RenderCache *cache, const char *key, const char *model_id,
                      Answer answer);
void render_cache_forget(RenderCache *cache, const char *model_id);
