/* A view's camera for other programs: in OpenGL's convention, and in OpenCV's. */
#pragma once

#include "protocol/dump/camera_json.h"

/* Adds the members `camera`, `opengl` and `opencv` to an object that has some already. */
void json_put_view(JsonText *json, const Camera *camera, uint32_t width, uint32_t height);
