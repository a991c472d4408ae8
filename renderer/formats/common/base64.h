/* Binary data as text formats embed it. */
#pragma once

#include "renderer/base/memory.h"

/* Spaces and line ends are skipped, and padding is optional. `bytes->data` is NULL if the text is
 * not base64; false means that memory ran out. */
bool base64_decode(Context *context, Bytes text, Bytes *bytes);
