/* The API as an OpenAPI 3.0 document, made from the tables of routes, options and errors. */
#pragma once

#include <jansson.h>

/* A new reference. */
json_t *openapi_document(void);
