/* The routes of the HTTP API. One table gives the routing, the metrics' labels and OpenAPI. */
#pragma once

#include "protocol/options/options.h"

typedef enum {
    ROUTE_UNKNOWN,
    ROUTE_PAGE,
    ROUTE_PREFLIGHT,
    ROUTE_RENDER, /* the first that has a path */
    ROUTE_VERTICES,
    ROUTE_INSPECT,
    ROUTE_LIST_JOBS,
    ROUTE_GET_JOB,
    ROUTE_GET_RESULT,
    ROUTE_DELETE_JOB,
    ROUTE_ADD_MODEL,
    ROUTE_LIST_MODELS,
    ROUTE_GET_MODEL,
    ROUTE_DELETE_MODEL,
    ROUTE_MODEL_PNG,
    ROUTE_MODEL_JPEG,
    ROUTE_MODEL_WEBP,
    ROUTE_MODEL_VERTICES,
    ROUTE_SIGN,
    ROUTE_HEALTH,
    ROUTE_READINESS,
    ROUTE_METRICS,
    ROUTE_OPENAPI,
    ROUTE_COUNT
} RouteId;

enum {
    NEEDS_NO_KEY = 1,
    TAKES_SIGNATURE = 2,
    TAKES_UPLOAD = 4,
    TAKES_OPTIONS = 8, /* those of its operation */
    MAY_BE_ASYNCHRONOUS = 16,
};

typedef struct {
    const char *name;
    const char *method, *path; /* GET includes HEAD; {id} stands for one segment */
    const char *parameters;    /* of the query, beyond options; separated by spaces */
    const char *answer;        /* the name of a schema, or a content type */
    const char *summary;
    unsigned traits;
    Operation operation;
    const char *format; /* what the path gives for the option `format`, or NULL */
} Route;

extern const Route ROUTES[ROUTE_COUNT];

enum { MAX_PAGE_LENGTH = 1000, DEFAULT_PAGE_LENGTH = 100, MAX_WAIT_SECONDS = 300 };

/* Whether the path is the route's. `id` is what stood for {id}. */
bool route_matches(const Route *route, const char *path, Bytes *id);
bool route_takes_parameter(const Route *route, const char *name);
/* False for an option that the route's operation knows, but that would have no effect here. */
bool route_takes_option(const Route *route, const char *name);
