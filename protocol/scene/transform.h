#pragma once

#include "protocol/scene/value.h"
#include "renderer/math/matrix.h"

/* Applies an array of steps to the matrix, in the order written. */
bool read_transform(Value steps, Mat4 *matrix);
