/* Signing URLs for a caller that has the key. */
#include "server/http/handlers.h"

enum { MAX_SIGNATURE_SECONDS = 10 * 365 * 86400 };

static bool read_expiry(Context *context, const json_t *order, int64_t *expires) {
    const json_t *time = json_object_get(order, "expires"),
                 *span = json_object_get(order, "expires_in");
    int64_t now = wall_clock_ms() / 1000;
    double seconds = time   ? json_number_value(time) - (double)now
                     : span ? json_number_value(span)
                            : DEFAULT_SIGNATURE_SECONDS;
    if ((time && span) || seconds < 1 || seconds > MAX_SIGNATURE_SECONDS)
        return fail(context, ERROR_BAD_REQUEST,
                    "Give either expires, in seconds since 1970, or expires_in, in seconds from "
                    "now. The time must lie within the next ten years.");
    *expires = now + (int64_t)seconds;
    return true;
}

static bool sign_all(Context *context, const char *key, json_t *order, json_t *answer) {
    const json_t *urls = json_is_array(order) ? order : json_object_get(order, "urls");
    size_t known_keys = (size_t) !!urls + !!json_object_get(order, "expires") +
                        !!json_object_get(order, "expires_in");
    if (!json_is_array(urls) || json_object_size(order) > known_keys)
        return fail(context, ERROR_BAD_REQUEST,
                    "The body must be JSON like {\"urls\": [\"/v1/models/ID/render.png\"], "
                    "\"expires_in\": 3600}.");
    int64_t expires;
    if (!read_expiry(context, order, &expires))
        return false;
    json_t *signed_urls = json_array();
    json_object_set_new(answer, "urls", signed_urls);
    json_object_set_new(answer, "expires", json_integer(expires));
    for (size_t i = 0; i < json_array_size(urls); i++) {
        const char *url = json_string_value(json_array_get(urls, i));
        const char *signed_url = signature_sign(context, key, url ? url : "", expires);
        if (!signed_url) {
            snprintf(context->error.pointer, sizeof context->error.pointer, "%s/%zu",
                     urls == order ? "" : "/urls", i);
            return false;
        }
        json_array_append_new(signed_urls, json_string(signed_url));
    }
    return true;
}

static void sign_urls(Request *request) {
    const Keys *keys = &request->service->access.keys;
    if (!keys->count) {
        context_fail(&request->context, ERROR_CONFLICT, (Place){0},
                     "This daemon has no API key to sign with, and its URLs work as they are.");
        return;
    }
    json_t *order = blob_to_json(&request->context, request->body);
    request->record = json_object();
    sign_all(&request->context, keys->items[0], order, request->record);
    json_decref(order);
}

void handle_sign(Request *request) {
    request_offload(request, sign_urls, send_record);
}
