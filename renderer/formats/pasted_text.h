/* Hand-written formats get pasted from web pages, which bring no-break spaces with them. */
#pragma once

#include "renderer/base/text.h"
#include "renderer/formats/files.h"

/* As text_open, with each no-break space made an ordinary one. */
bool pasted_text_open(Context *context, File file, Text *text);

typedef struct {
    uint8_t bytes[8 << 10];
} TextSample;

/* Likewise for the start of a file, in `sample`, for detection. It reports no errors. */
Text pasted_text_sample(Bytes bytes, TextSample *sample);
