/* An 80-byte header and a count, and then for each triangle a normal, three vertices and two
 * attribute bytes. The mesh is a view of the records. */
#include "renderer/formats/stl/stl.h"

#include "renderer/base/little_endian.h"
#include "renderer/formats/common/mesh_builder.h"

enum {
    HEADER_SIZE = 80,
    RECORDS_AT = 84,
    RECORD_SIZE = 50,
    VECTOR_SIZE = 12,
    ATTRIBUTE_AT = 48,
    TESTED_RECORDS = 16,
    SAMPLED_ATTRIBUTES = 256,
    FLAG_BIT = 0x8000,
};

static size_t stated_count(const uint8_t *solid) {
    return little_endian(solid + HEADER_SIZE, 4);
}

static size_t stated_size(const uint8_t *solid) {
    return RECORDS_AT + RECORD_SIZE * stated_count(solid);
}

static const uint8_t *record_at(const uint8_t *solid, size_t triangle) {
    return solid + RECORDS_AT + RECORD_SIZE * triangle;
}

/* Files that were joined end to end are whole too. */
bool stl_is_whole_binary(Bytes bytes) {
    size_t at = 0;
    while (at + RECORDS_AT <= bytes.size && stated_count(bytes.data + at) > 0)
        at += stated_size(bytes.data + at);
    return at > 0 && at == bytes.size;
}

static Vec3 record_vector(const uint8_t *record, size_t number) {
    float xyz[3];
    memcpy(xyz, record + VECTOR_SIZE * number, sizeof xyz);
    return (Vec3){xyz[0], xyz[1], xyz[2]};
}

bool stl_has_binary_records(Bytes bytes) {
    size_t count = bytes.size > RECORDS_AT ? (bytes.size - RECORDS_AT) / RECORD_SIZE : 0;
    bool has_area = false;
    for (size_t i = 0; i < MIN(count, TESTED_RECORDS); i++) {
        const uint8_t *record = record_at(bytes.data, i);
        double normal_length = vec3_length(record_vector(record, 0));
        Vec3 base = record_vector(record, 1);
        double area = vec3_length(vec3_cross(vec3_sub(record_vector(record, 2), base),
                                             vec3_sub(record_vector(record, 3), base)));
        if ((normal_length > 0 && fabs(normal_length - 1) > 0.01) || !(area < 1e24))
            return false;
        has_area |= area > 1e-24;
    }
    return has_area;
}

/* Colours come in two dialects, both with five bits a channel. Materialise's has COLOR= and a
 * default in the header, red in the low bits, and the flag set where the default applies.
 * VisCAM's has blue in the low bits, and the flag set where there is a colour. */
typedef struct {
    bool is_materialise;
    Color fallback;
} Dialect;

static unsigned attribute_at(const uint8_t *solid, size_t triangle) {
    return little_endian(record_at(solid, triangle) + ATTRIBUTE_AT, 2);
}

static Dialect read_dialect(const uint8_t *solid) {
    const uint8_t *key = memmem(solid, HEADER_SIZE - 4, "COLOR=", 6);
    if (!key)
        return (Dialect){.fallback = NO_COLOR};
    Color color = {linear_from_byte(key[6]), linear_from_byte(key[7]), linear_from_byte(key[8]), 1};
    bool is_blank = (key[6] | key[7] | key[8]) <= ' ';
    return (Dialect){true, is_blank ? NO_COLOR : color};
}

/* Nothing marks VisCAM's dialect, and many writers leave junk in these bytes. Junk shows as words
 * without the flag, or as a byte that fills unused memory. */
static bool has_viscam_colors(const uint8_t *solid, size_t count) {
    bool has_color = false;
    for (size_t i = 0; i < count; i += howmany(count, SAMPLED_ATTRIBUTES)) {
        unsigned word = attribute_at(solid, i);
        if (word != 0 && word < FLAG_BIT)
            return false;
        has_color |= word > FLAG_BIT && word >> 8 != (word & 0xFF);
    }
    return has_color;
}

static Color attribute_color(Dialect dialect, unsigned word) {
    if ((word >= FLAG_BIT) == dialect.is_materialise)
        return dialect.fallback;
    float low = linear_from_unit((word & 31) / 31.0);
    float green = linear_from_unit((word >> 5 & 31) / 31.0);
    float high = linear_from_unit((word >> 10 & 31) / 31.0);
    return dialect.is_materialise ? (Color){low, green, high, 1} : (Color){high, green, low, 1};
}

static bool read_colors(Context *context, const uint8_t *solid, size_t count, MeshBuilder *builder,
                        Mesh *mesh) {
    Dialect dialect = read_dialect(solid);
    if (count == 0 || (!dialect.is_materialise && !has_viscam_colors(solid, count)))
        return true;
    unsigned first_word = attribute_at(solid, 0);
    size_t same = 1;
    while (same < count && attribute_at(solid, same) == first_word)
        same++;
    if (same == count) {
        Color color = first_word ? attribute_color(dialect, first_word) : dialect.fallback;
        mesh->material = color.r < 0 ? NULL : material_new(context, color);
        return color.r < 0 || mesh->material;
    }
    /* For each word, the number of its colour plus one. */
    uint32_t *slots = NEW_ZEROED(context, uint32_t, UINT16_MAX + 1);
    if (!slots)
        return false;
    ColorArray *colors = &builder->face_colors;
    for (size_t i = 0; i < count; i++) {
        unsigned word = attribute_at(solid, i);
        if (!slots[word] && array_push(context, colors, attribute_color(dialect, word)))
            slots[word] = (uint32_t)colors->count;
        if (!slots[word] ||
            !indices_fill(context, &builder->face_color_indices, 3 * (i + 1), slots[word] - 1))
            return false;
    }
    memory_free(context, slots);
    return true;
}

static bool add_solid(Context *context, const uint8_t *solid, size_t count, Model *model) {
    MeshBuilder builder = {.polygons = {.count = count, .corner_count = 3 * count}};
    Mesh mesh = {.vertex_count = (uint32_t)(3 * count),
                 .positions = {record_at(solid, 0) + VECTOR_SIZE, VECTOR_SIZE,
                               RECORD_SIZE - 3 * VECTOR_SIZE}};
    return count == 0 || (read_colors(context, solid, count, &builder, &mesh) &&
                          builder_finish(context, &builder, &mesh, model));
}

static bool read_miscounted(Context *context, File file, Model *model) {
    Bytes bytes = file.bytes;
    Place place = {.file = file.name, .byte = bytes.size};
    if (bytes.size < RECORDS_AT)
        return fail_at(context, ERROR_TRUNCATED, place,
                       "The STL file ends at byte %zu, inside its header. Send the whole file.",
                       bytes.size);
    size_t stated = stated_count(bytes.data), present = (bytes.size - RECORDS_AT) / RECORD_SIZE;
    if ((bytes.size - RECORDS_AT) % RECORD_SIZE == 0) {
        if (stated != present)
            add_warning(context, "wrong_count",
                        "The STL header counts %zu triangles, but the file holds %zu, which are "
                        "drawn.",
                        stated, present);
        return add_solid(context, bytes.data, present, model);
    }
    if (stated == 0 || stated > present)
        return fail_at(context, ERROR_TRUNCATED, place,
                       "The STL file ends at byte %zu, in the middle of triangle %zu; its header "
                       "counts %zu. Send the whole file, and as binary: curl needs --data-binary.",
                       bytes.size, present + 1, stated);
    if (present > stated)
        add_warning(context, "trailing_data", "%zu bytes after the last triangle are ignored.",
                    bytes.size - stated_size(bytes.data));
    return add_solid(context, bytes.data, stated, model);
}

bool stl_read_binary(Context *context, const Source *source, Model *model) {
    Bytes bytes = source->file.bytes;
    if (!stl_is_whole_binary(bytes))
        return read_miscounted(context, source->file, model);
    for (size_t at = 0; at < bytes.size; at += stated_size(bytes.data + at))
        if (!add_solid(context, bytes.data + at, stated_count(bytes.data + at), model))
            return false;
    return true;
}
