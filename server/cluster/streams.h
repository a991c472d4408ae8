/* The JetStream streams that hold a cluster's state, and the small JSON entries in them.
 *
 * A stream's subjects begin with `frustum.NAME.`, and a key is the rest of a subject. Entries are
 * read from a stream's leader, and so are never stale. */
#pragma once

#include "server/cluster/link.h"
#include "server/store/records.h"

typedef enum {
    STREAM_MODELS,      /* ID: a model's record */
    STREAM_DELETED,     /* ID.OBJECT: that of a deleted model, until no job can need it */
    STREAM_JOBS,        /* ID: a job's record; in the order of their last changes */
    STREAM_JOB_LIST,    /* ID: {id}; in the order of arrival */
    STREAM_NOTES,       /* uses.MODEL.OBJECT: {scene, object, time}; audit.NAME: {next} */
    STREAM_MODEL_BYTES, /* see objects.h */
    STREAM_JOB_BYTES,
    STREAM_QUEUE, /* the first of one for each Lane; see queue.h */
    STREAM_COUNT = STREAM_QUEUE + LANE_COUNT
} Stream;

#define QUEUE_CONSUMER "nodes"

typedef struct {
    char text[256];
} Name;

PRINTF_LIKE(1) Name name_of(const char *format, ...);
/* Like `models`; then as JetStream knows it; and the subject of a key. */
const char *stream_label(Stream stream);
Name stream_name(Stream stream);
Name stream_subject(Stream stream, const char *key);

/* Makes those that are missing, and refuses those of a later format. */
bool streams_set_up(Context *context, const Link *link, uint64_t replicas);

typedef struct {
    uint64_t count, bytes;
    uint64_t first, last; /* sequence numbers */
} StreamState;

StreamState stream_state(Context *context, const Link *link, Stream stream);
/* How many of the messages between these two, and not counting them, have been removed. */
uint64_t stream_count_gaps(Context *context, const Link *link, Stream stream, uint64_t after,
                           uint64_t before);

/* What a write expects of its key, if not the sequence number of the entry that it replaces. */
#define NO_ENTRY 0
#define ANY_ENTRY UINT64_MAX

/* Gives the new sequence number. 0 with no error means that the key was not as expected. After an
 * error the message may have been stored all the same. */
uint64_t stream_write(Context *context, const Link *link, Stream stream, const char *key,
                      Bytes bytes, uint64_t expected);
/* Succeeds if nothing is there. There is no purge by subject, since NATS 2.9 goes on counting what
 * that removes against the server's limit. */
bool stream_remove(Context *context, const Link *link, Stream stream, uint64_t sequence);

typedef struct {
    uint64_t sequence; /* 0 if there is no such entry */
    json_t *value;     /* the caller's */
} Entry;

/* As stream_write. */
uint64_t entry_write(Context *context, const Link *link, Stream stream, const char *key,
                     const json_t *value, uint64_t expected);
Entry entry_read(Context *context, const Link *link, Stream stream, const char *key);
/* The first at or after a sequence number. A `pattern` is a key that may have wildcards. */
Entry entry_from(Context *context, const Link *link, Stream stream, const char *pattern,
                 uint64_t sequence);
/* The last before a sequence number. */
Entry entry_before(Context *context, const Link *link, Stream stream, uint64_t sequence);

/* Oldest first. A loop that ends early releases `entry.value` itself. */
#define FOR_EACH_ENTRY(entry, context, link, stream, pattern, start)                               \
    for (Entry entry = entry_from(context, link, stream, pattern, start); (entry).sequence;        \
         json_decref((entry).value),                                                               \
               (entry) = entry_from(context, link, stream, pattern, (entry).sequence + 1))
