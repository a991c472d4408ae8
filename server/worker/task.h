/* One request from its files and options to its answer. The daemon's workers and the command line
 * both come through here, which is why they give the same bytes. */
#pragma once

#include "protocol/options/options.h"
#include "protocol/scene/scene.h"

typedef struct {
    Operation operation;
    OptionTexts options; /* from the query or flags; they win over `form_options` and the scene */

    /* The input; see task_set_body. */
    Files files;
    File main_file; /* a model or scene JSON; its name is NULL if it must be found among `files` */
    File scene;     /* the part `scene`; its name is NULL if there is none */
    OptionTexts form_options;

    /* Keeps the parsed input from one task to the next, or NULL. See task_run. */
    struct LoadedInput *loaded;
    ModelResolver *stored_models; /* or NULL */
} Task;

/* What task_run parsed, for a caller that will run further tasks on the same input. The caller
 * zeroes it once, keeps the input's bytes alive, and ends it with memory_release(&memory). */
typedef struct LoadedInput {
    Memory memory;
    bool is_loaded;
    LoadOptions options; /* a task that needs others parses again */
    Model model;
    Warnings warnings;
    Bytes scene_settings; /* JSON: what options need of the scene, if there is one */
} LoadedInput;

typedef struct {
    const char *content_type; /* a string literal */
    double load_ms, draw_ms, encode_ms;
    double depth_near, depth_far; /* the range of a depth PNG, else NAN */
} Outcome;

/* Fills the task's input from an HTTP body, raw or multipart, without copying the files. */
bool task_set_body(Context *context, Task *task, const char *content_type, Bytes body);

/* Only fills `task->loaded`, for a stored model that a scene names. */
bool task_load(Context *context, Task *task, bool exact);

/* Writes the answer to `out`. After a failure, what was written is to be discarded. */
bool task_run(Context *context, Task *task, Sink *out, Outcome *outcome);
