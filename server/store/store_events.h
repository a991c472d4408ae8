/* Carries a store's events from whichever thread hears them to the loop. */
#pragma once

#include "server/store/store.h"

typedef struct {
    uv_async_t wake;
    StoreListener on_loop;
    pthread_mutex_t lock;
    json_t *pending; /* [event, id] pairs; NULL once closed */
} StoreEvents;

/* The result is for the store, and `events` must outlive that. */
StoreListener store_events_open(StoreEvents *events, uv_loop_t *loop, StoreListener on_loop);
/* Later events are dropped. */
void store_events_close(StoreEvents *events);
