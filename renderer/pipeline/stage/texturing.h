/* Decodes each texture no larger than a view can show it. */
#pragma once

#include "renderer/pipeline/frame.h"

/* The local length that one repeat of a texture spans on the run's triangles, by this UV set. */
float run_uv_length(const Mesh *mesh, const Run *run, int set);

/* Sets the mipmaps of all the stage's textures for this frame. */
bool load_textures(const Frame *frame);
