/* Bytes of any size in a stream, as pieces with the keys OWNER.NAME.0, OWNER.NAME.1 and so on.
 *
 * A record holds an object as {owner, name, pieces}, the last their sequence numbers. The pieces
 * are written before the record that names them, and removed before that record is. So a crash can
 * leave pieces without a record, which the audit removes. Each write has a new name, so that
 * writers never collide. */
#pragma once

#include "server/cluster/streams.h"

/* `owner` is the id of the model or job. The result is a new reference; NULL is an error. */
json_t *object_write(Context *context, const Link *link, Stream stream, const char *owner,
                     BlobRange bytes);

/* Appends to the file. The error is `not_found` if the object has been removed. */
bool object_read(Context *context, const Link *link, Stream stream, const json_t *object, int file);

/* `object` may be NULL. */
bool object_remove(Context *context, const Link *link, Stream stream, const json_t *object);

/* Whether the record's `body` or `result` is the object of this name. */
bool record_holds(const json_t *record, const char *name);
/* The same for the record that a stream has under a key. */
bool stream_holds_object(Context *context, const Link *link, Stream stream, const char *key,
                         const char *name);

/* Checks each object once, an hour after it was written. All daemons share the place reached. */
typedef struct {
    Stream stream;
    bool (*is_held)(Context *context, const Link *link, const char *owner, const char *name);
    int64_t resumes; /* wall clock */
} Audit;

/* Goes on until it has caught up, or until the steady clock reaches the deadline. */
bool objects_audit(Context *context, const Link *link, Audit *audit, double deadline);
