#pragma once

#include "tests/support/http.h"

/* Fails the test unless the document gives the reply's status, content type and every member of its
 * JSON. Under /v1/, a route that it lacks must answer with a problem. */
void assert_documented(Context *context, json_t *api, const char *method, const char *path,
                       Reply reply);
