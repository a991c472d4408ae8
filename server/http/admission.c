#include "server/http/admission.h"

#include <ctype.h>
#include <inttypes.h>

#include "server/web/assets.h"

enum { MAX_SIGN_BYTES = 1 << 20 };

static bool takes_method(const char *route_method, const char *method) {
    return strcmp(route_method, strcmp(method, MHD_HTTP_METHOD_HEAD) == 0 ? "GET" : method) == 0;
}

const char *allowed_methods(Request *request) {
    const char *list = web_asset_find(request->path) ? "GET, HEAD, " : "";
    for (const Route *route = &ROUTES[ROUTE_RENDER]; list && route < ROUTES + ROUTE_COUNT; route++)
        if (route_matches(route, request->path, &(Bytes){0}))
            list = memory_format(&request->context, "%s%s, %s", list, route->method,
                                 takes_method(route->method, "HEAD") ? "HEAD, " : "");
    return list && *list ? memory_format(&request->context, "%sOPTIONS", list) : NULL;
}

static bool find_route(Request *request) {
    Context *context = &request->context;
    for (RouteId route = ROUTE_RENDER; route < ROUTE_COUNT; route++) {
        Bytes id;
        if (takes_method(ROUTES[route].method, request->method) &&
            route_matches(&ROUTES[route], request->path, &id)) {
            request->route = route;
            return (request->resource_id = memory_string(context, id));
        }
    }
    const char *methods = allowed_methods(request);
    if (!methods)
        return fail(context, ERROR_NOT_FOUND,
                    "There is no route %.100s. /openapi.json lists them all.", request->path);
    if (strcmp(request->method, MHD_HTTP_METHOD_OPTIONS) == 0)
        request->route = ROUTE_PREFLIGHT;
    else if (takes_method("GET", request->method) && web_asset_find(request->path))
        request->route = ROUTE_PAGE;
    return request->route != ROUTE_UNKNOWN ||
           fail(context, ERROR_METHOD_NOT_ALLOWED, "%.100s takes %s, and not %.20s.", request->path,
                methods, request->method);
}

static bool check_access(Request *request) {
    Credentials credentials = {.target = request->target,
                               .authorization = request_header(request, "Authorization"),
                               .host = request_header(request, "Host"),
                               .origin = request_header(request, "Origin"),
                               .fetch_site = request_header(request, "Sec-Fetch-Site")};
    return access_check(&request->context, &request->service->access, &ROUTES[request->route],
                        &credentials, &request->signed_until);
}

/* A query turns + into a space, but nobody who types 1e+3 means one. */
static void restore_exponents(char *value) {
    if (value[strspn(value, "0123456789.,-+eE ")])
        return;
    for (char *space = value; (space = strchr(space, ' ')); space++)
        if (space - value >= 2 && tolower(space[-1]) == 'e' && isdigit(space[1]))
            *space = '+';
}

static bool add_parameter(Request *request, Bytes raw_name, Bytes raw_value) {
    Context *context = &request->context;
    const Route *route = &ROUTES[request->route];
    char *name = memory_string(context, raw_name);
    char *value = raw_value.data ? memory_string(context, raw_value) : NULL;
    if (context->error.code != ERROR_NONE)
        return false;
    if (strlen(name) != raw_name.size || (value && strlen(value) != raw_value.size))
        return fail(context, ERROR_BAD_OPTION, "The query holds %%00, which no option takes.");
    if (route_takes_parameter(route, name))
        return json_object_set_new(request->parameters, name, json_string(value ? value : "")) == 0;
    if (!*name || strcmp(name, "v") == 0)
        return true;
    if (!(route->traits & TAKES_OPTIONS))
        return fail(context, ERROR_UNKNOWN_OPTION, "This route takes no parameter %.60s.%s%s%s",
                    name, *route->parameters ? " It takes: " : "", route->parameters,
                    *route->parameters ? "." : "");
    if (route->format && strcmp(name, "format") == 0)
        return (value && strcmp(value, route->format) == 0) ||
               fail(context, ERROR_BAD_OPTION,
                    "The path gives the format. Ask for render.png, render.jpg or render.webp.");
    if (value)
        restore_exponents(value);
    return array_push(context, &request->option_texts, (OptionText){name, value});
}

static enum MHD_Result on_parameter(void *request, enum MHD_ValueKind kind, const char *name,
                                    size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    return add_parameter(request, (Bytes){(const uint8_t *)name, name_size},
                         (Bytes){(const uint8_t *)value, value_size})
               ? MHD_YES
               : MHD_NO;
}

/* RFC 7240 allows a list of preferences, in any letter case, in any number of headers. */
static enum MHD_Result on_header(void *is_preferred, enum MHD_ValueKind kind, const char *name,
                                 const char *value) {
    (void)kind;
    if (strcasecmp(name, "Prefer") == 0 && value && strcasestr(value, "respond-async"))
        *(bool *)is_preferred = true;
    return MHD_YES;
}

static bool read_query(Request *request) {
    Context *context = &request->context;
    const Route *route = &ROUTES[request->route];
    if (route->traits & NEEDS_NO_KEY) /* probes and browsers append what they like */
        return true;
    request->parameters = json_object();
    MHD_get_connection_values_n(request->link, MHD_GET_ARGUMENT_KIND, on_parameter, request);
    if (context->error.code != ERROR_NONE || !(route->traits & TAKES_OPTIONS))
        return context->error.code == ERROR_NONE;
    Options options = options_default();
    if ((route->format &&
         !array_push(context, &request->option_texts, (OptionText){"format", route->format})) ||
        !options_apply_texts(context, &options, &request->option_texts))
        return false;
    if (route->traits & MAY_BE_ASYNCHRONOUS)
        MHD_get_connection_values(request->link, MHD_HEADER_KIND, on_header,
                                  &request->is_asynchronous);
    request->lane = options.priority == PRIORITY_LOW ? LANE_LOW
                    : request->is_asynchronous       ? LANE_ASYNCHRONOUS
                                                     : LANE_SYNCHRONOUS;
    return true;
}

bool admit_size(Request *request, uint64_t size) {
    const Settings *settings = request->service->resources.settings;
    if (request->service->is_draining)
        return fail(&request->context, ERROR_SHUTTING_DOWN, SHUTDOWN_DETAIL);
    if (request->route == ROUTE_SIGN && size > MAX_SIGN_BYTES)
        return fail(&request->context, ERROR_TOO_LARGE,
                    "The list of URLs is larger than a megabyte. Sign it in several calls.");
    bool is_own_limit = settings->upload_limit <= settings->upload_total;
    uint64_t limit = is_own_limit ? settings->upload_limit : settings->upload_total;
    return size <= limit ||
           fail(&request->context, ERROR_TOO_LARGE,
                "The upload is larger than %s, %" PRIu64 " bytes. Send a smaller or compressed "
                "file, or raise that setting.",
                is_own_limit ? "upload_limit" : "upload_total", limit);
}

bool admit_work(Request *request) {
    Service *service = request->service;
    unsigned traits = ROUTES[request->route].traits;
    if (service->is_draining && request->route != ROUTE_HEALTH)
        return fail(&request->context, ERROR_SHUTTING_DOWN, SHUTDOWN_DETAIL);
    if (!(traits & TAKES_UPLOAD) || !(traits & TAKES_OPTIONS))
        return true;
    Store *store = service->resources.store;
    if ((request->is_asynchronous || request->route == ROUTE_ADD_MODEL) &&
        !store->is_reachable(&request->context, store))
        return false;
    return request->is_asynchronous ||
           runner_has_room(&request->context, &service->runner, request->lane);
}

typedef struct {
    unsigned framings, hosts, bad_names;
} HeaderCounts;

static enum MHD_Result count_header(void *data, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    (void)kind, (void)value;
    HeaderCounts *counts = data;
    counts->framings += strcasecmp(name, MHD_HTTP_HEADER_CONTENT_LENGTH) == 0 ||
                        strcasecmp(name, MHD_HTTP_HEADER_TRANSFER_ENCODING) == 0;
    counts->hosts += strcasecmp(name, MHD_HTTP_HEADER_HOST) == 0;
    for (const char *letter = name; *letter; letter++)
        counts->bad_names += !isgraph((uint8_t)*letter);
    return MHD_YES;
}

/* A proxy and we must not be able to disagree about a request's host, or where its body ends
 * (RFC 9112, 3.2, 5.1, 6.1 and 6.3). */
bool admit_framing(Request *request) {
    Context *context = &request->context;
    const char *coding = request_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    HeaderCounts counts = {0};
    MHD_get_connection_values(request->link, MHD_HEADER_KIND, count_header, &counts);
    if (counts.bad_names)
        return fail(context, ERROR_BAD_REQUEST,
                    "A header's name holds a space or a control character. Remove it.");
    if (counts.hosts > 1)
        return fail(context, ERROR_BAD_REQUEST, "The request has several Host headers. Send one.");
    return (counts.framings <= 1 && (!coding || strcasecmp(coding, "chunked") == 0)) ||
           fail(context, ERROR_BAD_REQUEST,
                "Send either one Content-Length or Transfer-Encoding: chunked, with no other "
                "coding.");
}

bool admit(Request *request, uint64_t declared_size) {
    if (!find_route(request) || !check_access(request) || !read_query(request))
        return false;
    return !(ROUTES[request->route].traits & TAKES_UPLOAD) ||
           (admit_size(request, declared_size) && admit_work(request) &&
            spools_have_room(&request->context, &request->service->resources.spools, SPOOL_UPLOAD,
                             declared_size));
}
