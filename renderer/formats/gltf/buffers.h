/* The bytes behind URIs and buffer views. All of them outlive the model. */
#pragma once

#include "renderer/formats/gltf/document.h"

typedef struct {
    Bytes bytes;
    uint32_t stride; /* 0 for packed elements */
} View;

/* The content of the object's `uri`: a data URI, or a file of the request. False is an error; a
 * file that is merely missing leaves `bytes->data` NULL. */
bool gltf_read_uri(Gltf *gltf, const json_t *object, Bytes *bytes);

/* The view that the object's `bufferView` names, decompressed. NULL is an error. */
const View *gltf_view(Gltf *gltf, const json_t *object);
