/* The answer to a render: one picture, or views and passes as a ZIP, a sheet or an animation. */
#pragma once

#include "server/worker/task.h"

/* Refuses options that do not go together, and fills in what follows from them. This is cheap, so
 * it comes before the model is read. */
bool pictures_settle_options(Context *context, Options *options);

/* The ending, without its dot, of a file that holds the answer to settled options. */
const char *pictures_ending(const Options *options);

/* Holds one view in memory at a time, besides a sheet. */
bool pictures_write(Context *context, const Model *model, const Options *options, Sink *out,
                    Outcome *outcome);
