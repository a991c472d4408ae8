/* The connection to NATS. Any thread may call, and calls block unless they say otherwise.
 *
 * Throughout this folder, a call does nothing while its context holds an error. So a caller may
 * make several, and check only how they end. */
#pragma once

#include <nats/nats.h>

#include "config/settings.h"
#include "server/base/basics.h"

enum { LINK_PATIENCE_MS = 5000 }; /* for any one answer */

typedef struct Link Link;

typedef struct {
    natsConnection *connection;
    jsCtx *jetstream;
} Session;

/* Each is heard on a thread of its own. Within a `group`, one daemon hears each message. */
typedef struct {
    const char *subject, *group;
    void (*hear)(void *data, const char *text);
} Topic;

/* Does not connect yet. `topics` outlives the link. NULL is an error. */
Link *link_new(Context *context, const Settings *settings, const Topic *topics, size_t topic_count,
               void *data);
/* No topic is heard after this. `link` may be NULL. */
void link_free(Link *link);

/* Connects, unless libnats is connected or still trying. One thread at a time. The error is
 * `unavailable` if no server answers, and another if one turns us away. */
bool link_connect(Context *context, Link *link);

/* Never blocks. */
bool link_is_up(Context *context, const Link *link);
/* Lasts as long as the link. NULL is an error. */
const Session *link_session(Context *context, const Link *link);

/* Sends without waiting for an answer, and so may be lost. */
void link_tell(const Link *link, const char *subject, const char *text);
/* The caller destroys the answer. NULL is an error. */
natsMsg *link_ask(Context *context, const Link *link, const char *subject, const char *text);

/* Turns the outcome of the libnats call that this thread made last into our error. */
bool link_check(Context *context, natsStatus status, jsErrCode code);

static inline Bytes message_bytes(const natsMsg *message) {
    return (Bytes){(const uint8_t *)natsMsg_GetData(message),
                   (size_t)natsMsg_GetDataLength(message)};
}

/* Runs a call for which a failure is no matter, even after another has failed. Within `call`, the
 * context is `aside`. */
#define AT_BEST(call)                                                                              \
    do {                                                                                           \
        Context aside[1];                                                                          \
        context_init(aside);                                                                       \
        call;                                                                                      \
        context_release(aside);                                                                    \
    } while (0)

static inline bool is_sound(const Context *context) {
    return context->error.code == ERROR_NONE;
}
