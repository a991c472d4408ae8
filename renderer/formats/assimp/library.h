/* The part of Assimp's C API that we call, looked up at run time. */
#pragma once

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>

#include "renderer/base/context.h"

#define ASSIMP_FUNCTIONS(X)                                                                        \
    X(aiCreatePropertyStore)                                                                       \
    X(aiGetErrorString)                                                                            \
    X(aiGetMaterialColor)                                                                          \
    X(aiGetMaterialFloatArray)                                                                     \
    X(aiGetMaterialString)                                                                         \
    X(aiGetMaterialTexture)                                                                        \
    X(aiImportFileExWithProperties)                                                                \
    X(aiReleaseImport)                                                                             \
    X(aiReleasePropertyStore)                                                                      \
    X(aiSetImportPropertyInteger)

typedef struct {
#define X(name) __typeof__(name) *(name);
    ASSIMP_FUNCTIONS(X)
#undef X
} AssimpLibrary;

/* Loads the library if need be, and marks the process as having used it. `format` is for the error
 * if it is not installed. */
const AssimpLibrary *assimp_use(Context *context, const char *format);
