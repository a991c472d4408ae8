/* The long tail of formats, read by the Assimp library. It is loaded on first use, since loading
 * it takes longer than drawing a small model. */
#pragma once

#include "renderer/formats/formats.h"

/* None of them is a format that we read ourselves. `detect` is NULL where only the file's extension
 * can tell. */
extern const Format ASSIMP_FORMATS[];
extern const size_t ASSIMP_FORMAT_COUNT;

/* Loads the library now, for a process that is about to lose its access to files. False if it is
 * not installed; its formats are then refused with a message that says so. */
bool assimp_preload(void);

/* Whether this process has handed a file to Assimp. Its heap can then no longer be trusted, and a
 * worker should be replaced once it has answered. */
bool assimp_was_used(void);
