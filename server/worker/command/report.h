/* Errors and warnings on standard error. Control characters in users' text are shown as `?`. */
#pragma once

#include "renderer/base/context.h"

PRINTF_LIKE(1) void report_line(const char *format, ...);

/* `subject` is the model's path, or NULL. */
void report_error(const char *subject, const Error *error);
void report_warnings(const char *subject, const Warnings *warnings);
