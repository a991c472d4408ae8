/* STL's two encodings. */
#pragma once

#include "renderer/formats/formats.h"

/* Whether the length is just what the counts call for. A binary file's header is free text, and may
 * look like any other format's, so this is the first thing to ask of a file. */
bool stl_is_whole_binary(Bytes bytes);
/* Whether the first records make sense as triangles, whatever the count says. */
bool stl_has_binary_records(Bytes bytes);

bool stl_read_binary(Context *context, const Source *source, Model *model);
bool stl_read_ascii(Context *context, const Source *source, Model *model);
