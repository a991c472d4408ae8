/* Who may call: API keys, signed URLs, and the guard that keeps other web sites off a daemon that
 * has no key. */
#pragma once

#include "config/settings.h"
#include "protocol/routes.h"
#include "protocol/signature.h"

typedef struct {
    const Settings *settings;
    Keys keys;
} Access;

/* The parts of a request that bear on access. A header that is missing is NULL. */
typedef struct {
    const char *target; /* the path and query as sent */
    const char *authorization, *host, *origin, *fetch_site;
} Credentials;

/* Loads the keys into the context, and refuses to serve the network without one. */
bool access_init(Context *context, Access *access, const Settings *settings, bool is_loopback);

/* `*signed_until` is the expiry of the signature that let the request in, if one did. */
bool access_check(Context *context, const Access *access, const Route *route,
                  const Credentials *credentials, int64_t *signed_until);

/* Whether pages of this origin may read our answers. */
bool access_allows_origin(const Access *access, const char *origin);
