#pragma once

#include "protocol/scene/value.h"
#include "renderer/scene/model.h"

/* Lights that the scene gives replace the model's. */
bool read_lights(Value lights, Model *model);
