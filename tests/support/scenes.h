/* Scenes written inside tests, with ' in place of " so that they need no escapes. */
#pragma once

#include "protocol/scene/scene.h"

/* All zero gives a scene with no files, and exact positions and names. */
typedef struct {
    Files files;
    ModelResolver *stored_models;
    bool is_for_drawing;
} SceneSetting;

/* `model` is zeroed, or holds a main file. */
bool scene_try(Context *context, const char *text, SceneSetting *setting, Model *model);

/* Fails the test unless the scene builds. */
PRINTF_LIKE(2) Model scene_of(Context *context, const char *format, ...);

/* The scene must fail with this code and pointer, and a detail that holds `words`. */
void assert_scene_fails(Context *context, const char *text, ErrorCode code, const char *pointer,
                        const char *words);
