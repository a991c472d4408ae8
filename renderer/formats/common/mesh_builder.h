/* Growing lists for the formats that hold one mesh, and that give its faces one after another. */
#pragma once

#include "renderer/formats/common/file_colors.h"
#include "renderer/scene/model.h"
#include "renderer/scene/positions.h"

typedef ARRAY(uint32_t) IndexArray;
typedef ARRAY(float) FloatArray;
typedef ARRAY(Vec3) PointArray;

/* Both arrays have the same type of item. */
#define array_append(context, array, more)                                                         \
    ((more)->count == 0 || (array_reserve(context, array, (more)->count) &&                        \
                            (memcpy((array)->items + (array)->count, (more)->items,                \
                                    (more)->count * sizeof *(more)->items),                        \
                             (array)->count += (more)->count)))

/* Appends `value` until there are `count` items. */
bool indices_fill(Context *context, IndexArray *indices, size_t count, uint32_t value);
bool colors_fill(Context *context, ColorArray *colors, size_t count, Color value);

/* Where each polygon's corners start. Triangles alone take no memory. */
typedef struct {
    size_t count, corner_count;
    IndexArray starts; /* count + 1 of them, or none */
} PolygonList;

bool polygons_add_many(Context *context, PolygonList *list, size_t count, size_t corner_count);
bool polygons_append(Context *context, PolygonList *list, const PolygonList *more);

static inline bool polygons_add(Context *context, PolygonList *list, size_t corner_count) {
    if (corner_count != 3 || list->starts.count)
        return polygons_add_many(context, list, 1, corner_count);
    list->count++;
    list->corner_count += 3;
    return true;
}

static inline void polygons_clear(PolygonList *list) {
    list->count = list->corner_count = list->starts.count = 0;
}

/* Start from `{.positions.keeps_exact = options->exact}`. */
typedef struct {
    PositionList positions;
    PolygonList polygons;
    IndexArray corners; /* empty for 0, 1, 2... */
    IndexArray lines, points;
    ColorArray vertex_colors; /* for the first vertices, at least */
    ColorArray face_colors;
    IndexArray face_color_indices; /* for the first corners, at least */
} MeshBuilder;

/* The last `count` of `corners` become a polygon, or if they are too few a line or a point. */
bool builder_close_face(Context *context, MeshBuilder *builder, size_t count);
/* In ascending order. */
bool builder_color_corners(Context *context, MeshBuilder *builder, size_t first, size_t count,
                           Color color);

/* Completes the mesh, and adds it to the model. What the reader has set in `mesh` stays; that may
 * be the positions. Vertices that nothing joins become a point cloud. */
bool builder_finish(Context *context, MeshBuilder *builder, Mesh *mesh, Model *model);

/* material_default, in the context's memory. */
Material *material_new(Context *context, Color color);
