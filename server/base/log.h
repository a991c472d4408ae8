/* The log: one JSON object a line, on standard error. A thread writes it, so that a slow reader
 * holds nobody up; what does not fit in its buffer is dropped and counted. */
#pragma once

#include "server/base/basics.h"

void log_start(void);
/* Writes what is left. */
void log_stop(void);

/* For any thread. Takes over `fields`, an object or NULL. */
void log_event(const char *level, const char *event, json_t *fields);
void log_error(const char *event, const Error *error);
