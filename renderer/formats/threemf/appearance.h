/* From a triangle's properties to a material, with colours or texture coordinates at its corners.
 */
#pragma once

#include "renderer/formats/threemf/package.h"

typedef struct {
    const Material *material;   /* NULL if the triangle has no look of its own */
    uint32_t colors[3], uvs[3]; /* in the part's `colors` and `uvs`; NO_INDEX for none */
} Appearance;

#define PLAIN_APPEARANCE(material)                                                                 \
    ((Appearance){material, {NO_INDEX, NO_INDEX, NO_INDEX}, {NO_INDEX, NO_INDEX, NO_INDEX}})

/* `property` names all three entries. One that the part does not define gives a warning. */
bool appearance_of_property(const Package *package, Part *part, Property property,
                            Appearance *appearance);
