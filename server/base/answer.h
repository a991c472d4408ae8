/* How a job ended. The same pair goes to the client, into the render cache and into the store. */
#pragma once

#include "server/base/blob.h"

typedef struct {
    /* {queue_ms, load_ms, draw_ms, encode_ms}, and then either {error}, a problem document, or
     * {content_type, warnings, depth_range}, the last two as header values and only if they apply.
     * The check of a new model adds {contents: {parts, options, uses}}. */
    json_t *report;
    Blob *body; /* NULL after an error */
} Answer;

Answer answer_of_error(const Error *error);
PRINTF_LIKE(2) Answer answer_of_failure(ErrorCode code, const char *format, ...);

/* The report of a worker's FRAME_DONE, rebuilt from what passes our checks. NULL if it is not
 * well formed. */
json_t *report_from_worker(const json_t *claimed);

/* Whether the job failed, and if so how. */
bool answer_has_error(Answer answer, Error *error);

Answer answer_retain(Answer answer);
void answer_release(Answer answer);
