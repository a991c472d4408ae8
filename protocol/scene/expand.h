#pragma once

#include "protocol/scene/graph.h"

/* Walks a loaded graph, and adds an instance to the model for each mesh on each path through it. */
bool graph_expand(const Node *root, bool has_names, Model *model);
