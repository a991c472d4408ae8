/* Textures that a model names by file. */
#pragma once

#include "renderer/formats/formats.h"

/* So that an image is decoded once, however many materials use it. All zero is empty. */
typedef PointerMap TextureFiles;

/* An image that is missing or damaged gives a warning and a NULL texture. */
bool texture_files_open(Context *context, TextureFiles *opened, Files *files, const char *referrer,
                        Bytes name, Texture **texture);
