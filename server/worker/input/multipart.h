/* multipart/form-data (RFC 7578), split where it lies. */
#pragma once

#include "renderer/base/memory.h"

typedef struct {
    const char *name;
    const char *file_name; /* NULL for a text field */
    Bytes content;         /* a view into the body */
} FormPart;

typedef ARRAY(FormPart) FormParts;

/* `content_type` may be NULL. */
bool multipart_detect(const char *content_type);

bool multipart_split(Context *context, const char *content_type, Bytes body, FormParts *parts);
