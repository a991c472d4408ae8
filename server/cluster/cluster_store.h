/* The store of a cluster: models and jobs in NATS JetStream. */
#pragma once

#include "server/store/store.h"

/* The caller holds the data folder's lock. It opens even while NATS is away, and connects in a
 * later sweep. NULL is an error. */
Store *cluster_store_open(Context *context, const Settings *settings, StoreListener listener);
