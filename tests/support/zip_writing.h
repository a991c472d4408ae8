#pragma once

#include "renderer/formats/files.h"

/* A ZIP archive of the files, stored as they are, in the context's memory. Its data is NULL if that
 * runs out. */
Bytes zip_of(Context *context, const File *files, size_t count);

typedef struct {
    bool is_deflated, is_zip64;
} ZipStyle;

Bytes zip_in_style(Context *context, const File *files, size_t count, ZipStyle style);
