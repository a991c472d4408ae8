/* What becomes of one polygon in clip space. */
#pragma once

#include "protocol/dump/object.h"

/* One serves any number of polygons in turn. Start from all zero, and end with outline_release. */
typedef struct {
    ARRAY(Vec4) corners; /* what the six planes leave of it, in OpenGL's clip coordinates */
    bool faces_front, is_culled;
} Outline;

bool outline_trace(Context *context, const Object *object, uint32_t polygon, Outline *outline);

static inline void outline_release(Context *context, Outline *outline) {
    memory_free(context, outline->corners.items);
}
