/* The request's files, as a scene names them. */
#pragma once

#include "protocol/scene/value.h"
#include "renderer/formats/formats.h"

/* `name` is a string. A file that is merely missing leaves `file->name` NULL. */
static inline bool find_named_file(const Value *name, const Source *source, File *file) {
    *file = (File){0};
    return files_find(name->context, source->files, source->file.name,
                      json_string_value(name->json), file);
}

static inline bool expect_file(const Value *name, File file) {
    return file.name || value_fail_as(name, ERROR_MISSING_FILE,
                                      "The scene names the file \"%.128s\", which did not come "
                                      "with it. Send it as another part of the request.",
                                      json_string_value(name->json));
}
