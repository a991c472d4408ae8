#include "server/store/store_events.h"

static void post(void *data, StoreEvent event, const char *id) {
    StoreEvents *events = data;
    pthread_mutex_lock(&events->lock);
    if (events->pending) {
        json_array_append_new(events->pending, json_pack("[i, s]", event, id));
        uv_async_send(&events->wake);
    }
    pthread_mutex_unlock(&events->lock);
}

static json_t *exchange_pending(StoreEvents *events, json_t *replacement) {
    pthread_mutex_lock(&events->lock);
    json_t *pending = events->pending;
    events->pending = replacement;
    pthread_mutex_unlock(&events->lock);
    return pending;
}

static void deliver(uv_async_t *wake) {
    StoreEvents *events = wake->data;
    json_t *pending = exchange_pending(events, json_array());
    for (size_t i = 0; i < json_array_size(pending); i++) {
        const json_t *pair = json_array_get(pending, i);
        events->on_loop.notify(events->on_loop.data,
                               (StoreEvent)json_integer_value(json_array_get(pair, 0)),
                               json_string_value(json_array_get(pair, 1)));
    }
    json_decref(pending);
}

StoreListener store_events_open(StoreEvents *events, uv_loop_t *loop, StoreListener on_loop) {
    *events = (StoreEvents){
        .on_loop = on_loop, .lock = PTHREAD_MUTEX_INITIALIZER, .pending = json_array()};
    uv_async_init(loop, &events->wake, deliver);
    events->wake.data = events;
    return (StoreListener){post, events};
}

void store_events_close(StoreEvents *events) {
    json_decref(exchange_pending(events, NULL));
    uv_close((uv_handle_t *)&events->wake, NULL);
}
