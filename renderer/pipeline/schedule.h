#pragma once

#include "renderer/pipeline/frame.h"

/* Runs the pipeline over all of a frame's primitives and tiles, on the job's threads. */
bool schedule_frame(const Frame *frame);
