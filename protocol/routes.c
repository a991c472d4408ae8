#include "protocol/routes.h"

#define JOB (TAKES_UPLOAD | TAKES_OPTIONS | MAY_BE_ASYNCHRONOUS)
#define VIEW (TAKES_SIGNATURE | TAKES_OPTIONS)

const Route ROUTES[ROUTE_COUNT] = {
    [ROUTE_UNKNOWN] = {.name = "unknown"},
    [ROUTE_PAGE] = {.name = "page", .traits = NEEDS_NO_KEY},
    [ROUTE_PREFLIGHT] = {.name = "preflight", .traits = NEEDS_NO_KEY},

    [ROUTE_RENDER] = {"render", "POST", "/v1/render", "", "image/png",
                      .summary = "Draw a model or a scene", .traits = JOB,
                      .operation = OPERATION_RENDER},
    [ROUTE_VERTICES] = {"vertices", "POST", "/v1/vertices", "", "Dump",
                        .summary = "List vertices in each coordinate space", .traits = JOB,
                        .operation = OPERATION_VERTICES},
    [ROUTE_INSPECT] = {"inspect", "POST", "/v1/inspect", "", "Facts",
                       .summary = "Give the facts about a model", .traits = JOB,
                       .operation = OPERATION_INSPECT},

    [ROUTE_LIST_JOBS] = {"list_jobs", "GET", "/v1/jobs", "limit after", "JobPage",
                         .summary = "List asynchronous jobs, newest first"},
    [ROUTE_GET_JOB] = {"get_job", "GET", "/v1/jobs/{id}", "wait", "Job",
                       .summary = "Give a job's state"},
    [ROUTE_GET_RESULT] = {"get_result", "GET", "/v1/jobs/{id}/result", "wait", "*/*",
                          .summary = "Give what the synchronous call would have answered"},
    [ROUTE_DELETE_JOB] = {"delete_job", "DELETE", "/v1/jobs/{id}", "", "Job",
                          .summary = "Cancel an unfinished job, or forget a finished one"},

    [ROUTE_ADD_MODEL] = {"add_model", "POST", "/v1/models", "name", "Model",
                         .summary = "Check and store a model",
                         .traits = TAKES_UPLOAD | TAKES_OPTIONS, .operation = OPERATION_INSPECT},
    [ROUTE_LIST_MODELS] = {"list_models", "GET", "/v1/models", "limit after", "ModelPage",
                           .summary = "List stored models, newest first"},
    [ROUTE_GET_MODEL] = {"get_model", "GET", "/v1/models/{id}", "", "Model",
                         .summary = "Give a stored model's facts"},
    [ROUTE_DELETE_MODEL] = {"delete_model", "DELETE", "/v1/models/{id}", "", NULL,
                            .summary = "Delete a model and all that was cached from it"},
    [ROUTE_MODEL_PNG] = {"model_png", "GET", "/v1/models/{id}/render.png", "expires signature",
                         "image/png", .summary = "Draw a stored model as a PNG", .traits = VIEW,
                         .operation = OPERATION_RENDER, .format = "png"},
    [ROUTE_MODEL_JPEG] = {"model_jpeg", "GET", "/v1/models/{id}/render.jpg", "expires signature",
                          "image/jpeg", .summary = "Draw a stored model as a JPEG", .traits = VIEW,
                          .operation = OPERATION_RENDER, .format = "jpeg"},
    [ROUTE_MODEL_WEBP] = {"model_webp", "GET", "/v1/models/{id}/render.webp", "expires signature",
                          "image/webp", .summary = "Draw a stored model as a WebP", .traits = VIEW,
                          .operation = OPERATION_RENDER, .format = "webp"},
    [ROUTE_MODEL_VERTICES] = {"model_vertices", "GET", "/v1/models/{id}/vertices.json",
                              "expires signature", "Dump",
                              .summary = "List a stored model's vertices", .traits = VIEW,
                              .operation = OPERATION_VERTICES},
    [ROUTE_SIGN] = {"sign", "POST", "/v1/sign", "", "SignedUrls",
                    .summary = "Sign URLs of stored models", .traits = TAKES_UPLOAD},

    [ROUTE_HEALTH] = {"health", "GET", "/healthz", "", "Status",
                      .summary = "Tell that the daemon is alive", .traits = NEEDS_NO_KEY},
    [ROUTE_READINESS] = {"readiness", "GET", "/readyz", "", "Status",
                         .summary = "Tell whether it can take work", .traits = NEEDS_NO_KEY},
    [ROUTE_METRICS] = {"metrics", "GET", "/metrics", "", "text/plain",
                       .summary = "Give metrics for Prometheus"},
    [ROUTE_OPENAPI] = {"openapi", "GET", "/openapi.json", "", "application/json",
                       .summary = "Give this description"},
};

bool route_matches(const Route *route, const char *path, Bytes *id) {
    const char *slot = strchr(route->path, '{');
    *id = bytes_of_string("");
    if (!slot)
        return strcmp(path, route->path) == 0;
    size_t before = (size_t)(slot - route->path);
    if (strncmp(path, route->path, before) != 0)
        return false;
    *id = (Bytes){(const uint8_t *)path + before, strcspn(path + before, "/")};
    return id->size && strcmp(path + before + id->size, slot + strlen("{id}")) == 0;
}

static bool has_word(const char *words, const char *name) {
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (strncmp(word, name, length) == 0 && !name[length])
            return true;
        word += length;
    }
    return false;
}

bool route_takes_parameter(const Route *route, const char *name) {
    return has_word(route->parameters, name);
}

bool route_takes_option(const Route *route, const char *name) {
    if (route == &ROUTES[ROUTE_ADD_MODEL])
        return has_word("entry input_format strict priority v", name);
    return !route->format || strcmp(name, "format") != 0;
}
