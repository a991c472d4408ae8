/* The beam lattice extension. Beams and balls become triangles of their object. */
#pragma once

#include "renderer/formats/threemf/part.h"

/* The rule for <beamlattice>. Its state is the part. */
bool lattice_start(Xml *xml, void *state);
extern const XmlRule LATTICE_RULES[];

/* Adds the lattice that has been read, if any, to an object whose positions are finished. */
bool lattice_add_to_object(Part *part, Object *object);
