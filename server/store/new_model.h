/* From a checked upload to the record and the bytes that are stored. */
#pragma once

#include "server/store/records.h"

/* `check` is the answer of an `inspect` that listed the body's parts, `options` are the query's,
 * and `name` may be NULL. Hashes the body, and so blocks. NULL is an error. */
json_t *new_model_record(Context *context, const Blob *body, Answer check, const json_t *options,
                         const char *name, BlobRange *stored);
