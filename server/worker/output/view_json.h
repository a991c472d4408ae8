/* A view's camera for other programs: in OpenGL's convention, and in OpenCV's. */
#pragma once

#include <jansson.h>

#include "renderer/pipeline/camera.h"

/* A new object, or NULL. */
json_t *view_json(const Camera *camera, uint32_t width, uint32_t height);
