/* From a fragment's place on the screen to the surface there.
 *
 * The weights of the three corners come from their homogeneous coordinates. That makes them
 * perspective-correct, and right for a triangle that was clipped, whose corners are never needed.
 */
#include "renderer/pipeline/raster/fragments.h"
#include "renderer/shading/sampler.h"

typedef struct {
    const Frame *frame;
    const Fragments *fragments;
    uint32_t primitives[LANES];
    Triples local[3]; /* a line repeats its second corner, and a point its only one */
    Homogeneous screen[3];
    Floats x, y;
    Triples weights;
} Interpolator;

/* Seen from the fragment, each corner's weight is the area spanned by the other two. */
KERNEL_INLINE Triples triangle_weights(const Homogeneous corners[3], Floats x, Floats y) {
    Triples across = {{corners[0].x - x * corners[0].w, corners[1].x - x * corners[1].w,
                       corners[2].x - x * corners[2].w}};
    Triples down = {{corners[0].y - y * corners[0].w, corners[1].y - y * corners[1].w,
                     corners[2].y - y * corners[2].w}};
    Triples areas = triples_cross(across, down);
    return triples_scale(areas, 1 / (areas.x + areas.y + areas.z));
}

/* The ends' offsets from the fragment, along the line, are in proportion to the other's weight. */
static Triples line_weights(const Homogeneous ends[2], Floats x, Floats y) {
    Floats along_x = ends[1].x * ends[0].w - ends[0].x * ends[1].w;
    Floats along_y = ends[1].y * ends[0].w - ends[0].y * ends[1].w;
    Floats offsets[2];
    for (int i = 0; i < 2; i++)
        offsets[i] = (ends[i].x - x * ends[i].w) * along_x + (ends[i].y - y * ends[i].w) * along_y;
    Floats share = lanes_saturate(offsets[0] / (offsets[0] - offsets[1]));
    return (Triples){{1 - share, share, floats_of(0)}};
}

static void find_weights(Interpolator *in) {
    const Fragments *fragments = in->fragments;
    const Run *run = fragments->run;
    *(Words *)in->primitives =
        *(const Words *)fragments->values + (run->first - fragments->first_value);
    for (int i = 0; i < 3; i++) {
        in->local[i] = i < (int)run->kind ? fetch_corner(fragments->shape, run->kind, run->vertices,
                                                         in->primitives, i)
                                          : in->local[i - 1];
        in->screen[i] = to_screen(&fragments->transforms, in->local[i]);
    }
    if (run->kind == PRIMITIVE_POINT) {
        in->weights = triples_of(1, 0, 0);
    } else if (run->kind == PRIMITIVE_LINE) {
        in->weights = line_weights(in->screen, in->x, in->y);
    } else {
        /* Snapping can leave a fragment just outside, which on a sliver is far in weight. */
        Triples raw = triangle_weights(in->screen, in->x, in->y);
        Triples kept = {{lanes_clamp(raw.x, 1e-9F, 1), lanes_clamp(raw.y, 1e-9F, 1),
                         lanes_clamp(raw.z, 1e-9F, 1)}};
        in->weights = triples_scale(kept, 1 / (kept.x + kept.y + kept.z));
    }
}

KERNEL_INLINE Floats blend(Triples weights, Floats first, Floats second, Floats third) {
    return first + weights.y * (second - first) + weights.z * (third - first);
}

KERNEL_INLINE Triples blend_triples(Triples weights, const Triples corners[3]) {
    return (Triples){{blend(weights, corners[0].x, corners[1].x, corners[2].x),
                      blend(weights, corners[0].y, corners[1].y, corners[2].y),
                      blend(weights, corners[0].z, corners[1].z, corners[2].z)}};
}

/* corners[i][j] is number j of the attribute at corner i. */
KERNEL_INLINE void fetch_attribute(const Interpolator *in, const Attribute *attribute, int size,
                                   const float *missing, Floats corners[3][4]) {
    const Run *run = in->fragments->run;
    const uint32_t *indices = attribute->indices ? attribute->indices : run->vertices;
    for (size_t corner = 0; corner < 3; corner++) {
        const float *addresses[LANES];
        UNROLLED for (int i = 0; i < LANES; i++) {
            size_t at = (size_t)run->kind * in->primitives[i] + MIN(corner, run->kind - 1U);
            size_t index = indices ? indices[at] : at;
            addresses[i] = index == NO_INDEX ? missing : attribute->values + index * size;
        }
        GATHER(corners[corner], size, addresses[lane]);
    }
}

static const float ZEROS[4];

/* One set of texture coordinates, and its differences along the triangle's first two edges. */
typedef struct {
    bool is_present;
    Footprint footprint;
    Uvs edges[2];
} Mapping;

static void find_mapping(const Interpolator *in, const Attribute *uvs, Mapping *mapping) {
    bool is_face = in->fragments->run->kind == PRIMITIVE_TRIANGLE;
    mapping->is_present = uvs->values && (is_face || !uvs->indices);
    if (!mapping->is_present)
        return;
    Floats c[3][4];
    fetch_attribute(in, uvs, 2, ZEROS, c);
    Uvs *edges = mapping->edges;
    for (int i = 0; i < 2; i++)
        edges[i] = (Uvs){c[i + 1][0] - c[0][0], c[i + 1][1] - c[0][1]};
    mapping->footprint = (Footprint){.at = {blend(in->weights, c[0][0], c[1][0], c[2][0]),
                                            blend(in->weights, c[0][1], c[1][1], c[2][1])}};
    if (!is_face)
        return;
    float pixel = (float)frame_units_per_pixel(in->frame);
    Triples here = triangle_weights(in->screen, in->x, in->y);
    Triples right = triples_sub(triangle_weights(in->screen, in->x + pixel, in->y), here);
    Triples below = triples_sub(triangle_weights(in->screen, in->x, in->y + pixel), here);
    mapping->footprint.per_x = (Uvs){right.y * edges[0].u + right.z * edges[1].u,
                                     right.y * edges[0].v + right.z * edges[1].v};
    mapping->footprint.per_y = (Uvs){below.y * edges[0].u + below.z * edges[1].u,
                                     below.y * edges[0].v + below.z * edges[1].v};
}

/* The part of a direction that lies in the surface, at unit length. */
KERNEL_INLINE Triples along_surface(Triples direction, Triples normal) {
    return triples_normalize_or(
        triples_add_scaled(direction, normal, -triples_dot(direction, normal)),
        triples_of(0, 0, 0));
}

/* The tangents are the directions in which u and v grow on this triangle. A back face has the whole
 * bent normal reversed, and its own normal is reversed already. */
static void bend_normal(const Interpolator *in, const Material *material, const Mapping *mapping,
                        Triples texel, Surface *surface) {
    const Transforms *transforms = &in->fragments->transforms;
    Triples first =
        transform_direction(transforms->view_from_local, triples_sub(in->local[1], in->local[0]));
    Triples second =
        transform_direction(transforms->view_from_local, triples_sub(in->local[2], in->local[0]));
    Uvs a = map_direction(&material->maps[MAP_NORMAL], mapping->edges[0]);
    Uvs b = map_direction(&material->maps[MAP_NORMAL], mapping->edges[1]);
    Triples with_u =
        along_surface(triples_add_scaled(triples_scale(first, b.v), second, -a.v), surface->normal);
    Triples against_v =
        along_surface(triples_add_scaled(triples_scale(first, b.u), second, -a.u), surface->normal);
    Ints is_back = (triples_dot(triples_cross(first, second), surface->to_eye) < 0) ^
                   -(int)transforms->is_mirrored;
    Triples sideways =
        triples_add_scaled(triples_scale(with_u, 2 * texel.x - 1), against_v, 2 * texel.y - 1);
    sideways = triples_negate_if(is_back ^ (a.u * b.v < b.u * a.v),
                                 triples_scale(sideways, floats_of(material->normal_scale)));
    surface->normal = triples_normalize_or(
        triples_add_scaled(sideways, surface->normal, 2 * texel.z - 1), surface->normal);
}

static void apply_map(MapKind kind, const Material *material, Texels texels, Surface *surface) {
    switch (kind) {
    case MAP_COLOR:
        surface->tint = triples_mul(surface->tint, texels.color);
        surface->alpha *= texels.alpha;
        break;
    case MAP_EMISSION:
        surface->emission = triples_mul(surface->emission, texels.color);
        break;
    case MAP_SPECULAR_GLOSSINESS:
        surface->specular = triples_mul(surface->specular, texels.color);
        surface->roughness = 1 - (1 - surface->roughness) * texels.alpha;
        break;
    case MAP_METALLIC_ROUGHNESS:
        surface->roughness *= texels.color.g;
        surface->metallic *= texels.color.b;
        break;
    case MAP_OCCLUSION:
        surface->occlusion = 1 + material->occlusion_strength * (texels.color.r - 1);
        break;
    case MAP_TRANSMISSION:
        surface->transmission *= texels.color.r;
        break;
    case MAP_OPACITY:
        surface->alpha *= texels.color.r;
        break;
    default:
        break;
    }
}

static void apply_textures(const Interpolator *in, Surface *surface) {
    const Run *run = in->fragments->run;
    const Look *look = run->look;
    Mapping mappings[2];
    bool is_found[2] = {false, false};
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        TexelKind texel_kind = look_texel_kind(look, kind);
        const Mipmaps *mipmaps =
            look->textures[kind] ? look->textures[kind]->mipmaps[texel_kind] : NULL;
        if (!mipmaps || (kind == MAP_NORMAL && run->kind != PRIMITIVE_TRIANGLE))
            continue;
        const TextureMap *map = &look->material.maps[kind];
        int set = map->uv_set != 0;
        if (!is_found[set])
            find_mapping(in, &in->fragments->shape->mesh->uvs[set], &mappings[set]);
        is_found[set] = true;
        if (!mappings[set].is_present)
            continue;
        Texels texels = PER_ISA(sample_texture)(map, mipmaps, texel_kind, &mappings[set].footprint);
        if (kind == MAP_NORMAL)
            bend_normal(in, &look->material, &mappings[set], texels.color, surface);
        else
            apply_map(kind, &look->material, texels, surface);
    }
}

/* Sets the surface's normal, and gives the corners' own, which is all one for a flat face. */
static void find_normals(const Interpolator *in, Surface *surface, Triples corners[3]) {
    const Shape *shape = in->fragments->shape;
    const Transforms *transforms = &in->fragments->transforms;
    const Run *run = in->fragments->run;
    bool is_face = run->kind == PRIMITIVE_TRIANGLE;
    if (!shape->normals.values || !(is_face || run->is_lit)) {
        surface->normal =
            is_face ? face_normal(shape, transforms, in->primitives, in->local, surface->to_eye)
                    : triples_of(0, 0, 1);
        corners[0] = corners[1] = corners[2] = surface->normal;
        return;
    }
    Triples side = surface->to_eye;
    if (is_face)
        side = triples_normalize_or(visible_side(transforms, in->local, side), side);
    Floats columns[3][4];
    fetch_attribute(in, &shape->normals, 3, ZEROS, columns);
    Triples local[3] = {triples_from_columns(columns[0]), triples_from_columns(columns[1]),
                        triples_from_columns(columns[2])};
    surface->normal = normal_on_side(transforms, blend_triples(in->weights, local), side);
    for (int i = 0; i < 3 && in->frame->stage->options.shading == SHADING_GOURAUD; i++)
        corners[i] = normal_on_side(transforms, local[i], side);
}

/* Lights the primitive's own corners, as they were before clipping, and blends the colours. */
static Shade shade_by_gouraud(const Interpolator *in, const Surface *surface,
                              const Triples normals[3], const Triples tints[3]) {
    const Frame *frame = in->frame;
    Triples colors[3];
    Floats alphas[3];
    Words flags = {0};
    for (int i = 0; i < 3; i++) {
        Surface corner = *surface;
        surface_place(&corner, &frame->viewpoint,
                      transform_point(in->fragments->transforms.view_from_local, in->local[i]));
        corner.normal = normals[i];
        corner.tint = triples_mul(surface->tint, tints[i]);
        Shade shade = PER_ISA(light_surface)(frame->stage->model, &frame->viewpoint,
                                             in->fragments->run, &corner);
        colors[i] = shade.color;
        alphas[i] = shade.alpha;
        flags |= shade.flags;
    }
    return (Shade){blend_triples(in->weights, colors),
                   blend(in->weights, alphas[0], alphas[1], alphas[2]), flags};
}

/* Flat shading lights a polygon at its centre. */
static Triples polygon_center(const Interpolator *in) {
    const Facet *facets = in->fragments->shape->facets;
    if (!facets)
        return blend_triples(triples_of(1 / 3.0F, 1 / 3.0F, 1 / 3.0F), in->local);
    Floats columns[4];
    GATHER(columns, 3, facets[in->primitives[lane]].center);
    return triples_from_columns(columns);
}

Shade PER_ISA(shade_fragments)(const Frame *frame, const Fragments *fragments, Floats x, Floats y,
                               Surface *surface) {
    Interpolator in;
    in.frame = frame;
    in.fragments = fragments;
    in.x = x;
    in.y = y;
    find_weights(&in);

    const Run *run = fragments->run;
    Shading shading = frame->is_data || !run->is_lit ? SHADING_AUTO : frame->stage->options.shading;
    Triples local = shading == SHADING_FLAT && run->kind == PRIMITIVE_TRIANGLE
                        ? polygon_center(&in)
                        : blend_triples(in.weights, in.local);
    surface_place(surface, &frame->viewpoint,
                  transform_point(fragments->transforms.view_from_local, local));
    Triples normals[3], tints[3];
    find_normals(&in, surface, normals);

    surface_from_material(surface, &run->look->material);
    tints[0] = tints[1] = tints[2] = surface->tint;
    if (run->has_colors) {
        Floats colors[3][4];
        fetch_attribute(&in, &fragments->shape->mesh->colors, 4, &run->look->missing_color.r,
                        colors);
        for (int i = 0; i < 3; i++)
            tints[i] = triples_from_columns(colors[i]);
        surface->alpha *= blend(in.weights, colors[0][3], colors[1][3], colors[2][3]);
    }
    if (run->look->is_textured)
        apply_textures(&in, surface);

    if (frame->is_data && !run->look->is_translucent)
        return (Shade){.alpha = floats_of(1)};
    if (shading == SHADING_GOURAUD)
        return shade_by_gouraud(&in, surface, normals, tints);
    if (run->has_colors)
        surface->tint = triples_mul(surface->tint, blend_triples(in.weights, tints));
    return PER_ISA(light_surface)(frame->stage->model, &frame->viewpoint, run, surface);
}
