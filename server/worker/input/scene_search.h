/* A scene that is one of several files, or lies in a ZIP, and that no part or option points out. */
#pragma once

#include "server/worker/task.h"

/* If the task has such a scene, adds the option `entry` for it. Otherwise one of the scene's models
 * would be drawn in its place. `options` are those of the form and the query. */
bool scene_search(Context *context, Task *task, const LoadOptions *options);
