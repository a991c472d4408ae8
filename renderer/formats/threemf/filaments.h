/* The colours of a slicer project's filaments. */
#pragma once

#include "renderer/formats/threemf/package.h"

typedef ARRAY(Material) Filaments;

/* In the order in which the project numbers them. A package that no slicer wrote has none. */
bool filaments_read(const Package *package, Filaments *filaments);
