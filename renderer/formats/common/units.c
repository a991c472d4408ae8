#include "renderer/formats/common/units.h"

#include <math.h>
#include <strings.h>

static const struct {
    const char *name, *other_name;
    double meters;
} UNITS[] = {
    {"micron", "micrometer", 1e-6}, {"millimeter", "mm", 1e-3},
    {"centimeter", "cm", 1e-2},     {"meter", "m", 1},
    {"inch", "in", 0.0254},         {"foot", "feet", 0.3048},
};

const char *unit_by_name(Context *context, const char *name) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strcasecmp(name, UNITS[i].name) == 0 || strcasecmp(name, UNITS[i].other_name) == 0)
            return UNITS[i].name;
    add_warning(context, "unknown_unit", "The unit '%s' is not known.", name);
    return NULL;
}

const char *unit_by_length(double meters) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (fabs(meters / UNITS[i].meters - 1) < 1e-4)
            return UNITS[i].name;
    return NULL;
}
