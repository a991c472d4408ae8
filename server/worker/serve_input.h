/* A job's `input` (see protocol/frame.h) as a task's files, and back. */
#pragma once

#include "server/worker/task.h"

/* Maps the whole file, read-only. `*body` is empty, or an earlier mapping of the same file. */
bool input_map(Context *context, int file, Bytes *body);
void input_unmap(Bytes body);

/* The texts point into `pairs`. */
bool input_read_options(Context *context, const json_t *pairs, OptionTexts *texts);

/* The task points into `input` and `body`. */
bool input_fill_task(Context *context, Task *task, const json_t *input, Bytes body);

/* Adds `contents` to a FRAME_DONE, for a task that was filled from `body`. */
bool input_describe(Context *context, const Task *task, Bytes body, json_t *done);
