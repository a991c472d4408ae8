#pragma once

#include "renderer/formats/files.h"

bool gzip_detect(Bytes bytes);

/* Inflates into the context's memory, within the limit on inflated bytes. The result is named as
 * `packed` is, less ".gz"; a nameless one takes the name in its header, if there is one. */
bool gzip_read(Context *context, File packed, File *file);
