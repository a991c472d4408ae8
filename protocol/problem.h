/* An error as a problem document (RFC 9457), and back. */
#pragma once

#include <jansson.h>

#include "renderer/base/error.h"

#define PROBLEM_CONTENT_TYPE "application/problem+json"

/* A new reference. */
json_t *problem_to_json(const Error *error);

/* False if `problem` has no known code. It may come from a process that is not trusted. */
bool problem_from_json(const json_t *problem, Error *error);
