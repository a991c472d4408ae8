/* The web page's files, which are embedded at build time. */
#pragma once

#include "renderer/base/bytes.h"

typedef struct {
    const char *path; /* in a URL: "/", "/page/..." or "/examples/..." */
    const char *content_type;
    Bytes bytes;
} WebAsset;

/* NULL if there is none. An asset lasts as long as the program. Any thread may call this. */
const WebAsset *web_asset_find(const char *path);
