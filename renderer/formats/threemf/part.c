/* The core of a model part: its objects, their meshes and components, and the build. */
#include "renderer/formats/threemf/part.h"

#include <stdio.h>
#include <strings.h>

#include "renderer/base/text.h"
#include "renderer/formats/common/by_id.h"
#include "renderer/formats/common/units.h"
#include "renderer/formats/threemf/lattice.h"

enum { SLOT_CORNERS = 0, SLOT_GROUP = 3, SLOT_ENTRIES = 4 };

static const Property NO_PROPERTY = {NO_INDEX, {NO_INDEX, NO_INDEX, NO_INDEX}};

static bool take_vertices(void *state, const Row *rows, size_t count) {
    Part *part = state;
    Vec3 points[MAX_ROWS];
    for (size_t i = 0; i < count; i++)
        points[i] = (Vec3){rows[i].numbers[0], rows[i].numbers[1], rows[i].numbers[2]};
    return positions_append(part->context, &part->positions, points, count);
}

bool object_set_property(Context *context, Object *object, size_t triangle, Property property) {
    if ((property.group_id & property.entries[0]) == NO_INDEX)
        return true;
    while (object->properties.count < triangle)
        if (!array_push(context, &object->properties, NO_PROPERTY))
            return false;
    return array_push(context, &object->properties, property);
}

static bool add_paint(Context *context, Object *object, uint32_t triangle, Bytes code) {
    size_t start = object->paint_codes.count;
    if (!array_reserve(context, &object->paint_codes, code.size))
        return false;
    memcpy(object->paint_codes.items + start, code.data, code.size);
    object->paint_codes.count += code.size;
    return array_push(context, &object->paints, (Paint){triangle, start, code.size});
}

static bool take_triangles(void *state, const Row *rows, size_t count) {
    Part *part = state;
    Context *context = part->context;
    Object *object = part_open_object(part);
    size_t first = object->corners.count / 3;
    if (!array_reserve(context, &object->corners, 3 * count))
        return false;
    object->corners.count += 3 * count;
    for (size_t i = 0; i < count; i++) {
        const Row *row = &rows[i];
        memcpy(&object->corners.items[3 * (first + i)], row->indices, 3 * sizeof(uint32_t));
        const uint32_t *entries = &row->indices[SLOT_ENTRIES];
        Property property = {row->indices[SLOT_GROUP], {entries[0], entries[1], entries[2]}};
        if (!object_set_property(context, object, first + i, property) ||
            (row->text.size && !add_paint(context, object, first + i, row->text)))
            return false;
    }
    return true;
}

static bool end_mesh(Xml *xml, void *state) {
    (void)xml;
    Part *part = state;
    Object *object = part_open_object(part);
    if (!positions_finish(part->context, &part->positions, &object->mesh) ||
        !lattice_add_to_object(part, object))
        return false;
    object->mesh.corners = object->corners.items;
    object->mesh.polygon_count = MIN(object->corners.count / 3, UINT32_MAX);
    return true;
}

/* 3MF's vectors are rows, so its twelve numbers are our matrix column by column. */
static bool read_reference(Xml *xml, Context *context, Reference *reference) {
    *reference = (Reference){.line = xml_place(xml).line, .parent_from_object = MAT4_IDENTITY};
    double numbers[12];
    size_t count;
    if (!xml_required_index(xml, "objectid", &reference->object_id) ||
        !xml_string(xml, ":path", &reference->path) ||
        !xml_numbers(xml, "transform", numbers, COUNT_OF(numbers), &count))
        return false;
    if (count && count != COUNT_OF(numbers))
        return fail_at(context, ERROR_MALFORMED, xml_place(xml),
                       "A transform has %zu numbers, and must have 12. Export the model again.",
                       count);
    for (size_t i = 0; i < count; i++)
        reference->parent_from_object.m[i % 3][i / 3] = numbers[i];
    return true;
}

static bool start_component(Xml *xml, void *state) {
    Part *part = state;
    Reference component;
    return read_reference(xml, part->context, &component) &&
           array_push(part->context, &part_open_object(part)->components, component);
}

static bool start_item(Xml *xml, void *state) {
    Part *part = state;
    Reference item;
    return read_reference(xml, part->context, &item) &&
           array_push(part->context, &part->items, item);
}

/* Cura marks its modifiers and support blockers in the object's own metadata. */
static bool start_setting(Xml *xml, void *state) {
    Part *part = state;
    part->is_modifier_setting = xml_attribute_is(xml, "name", "cura:infill_mesh") ||
                                xml_attribute_is(xml, "name", "cura:cutting_mesh") ||
                                xml_attribute_is(xml, "name", "cura:anti_overhang_mesh");
    return true;
}

static bool end_setting(Xml *xml, void *state) {
    Part *part = state;
    if (part->is_modifier_setting && strcasecmp(xml_text(xml), "true") == 0)
        part_open_object(part)->is_modifier = true;
    return true;
}

bool part_start_object(Xml *xml, void *state) {
    Part *part = state;
    Object object = {.line = xml_place(xml).line, .property = NO_PROPERTY};
    const char *group_attribute = xml_attribute(xml, "pid") ? "pid" : "materialid";
    return xml_required_index(xml, "id", &object.id) && xml_string(xml, "name", &object.name) &&
           xml_index(xml, group_attribute, &object.property.group_id) &&
           xml_index(xml, "pindex", &object.property.entries[0]) &&
           array_push(part->context, &part->objects, object);
}

static bool check_extension(Xml *xml, Context *context, const char *namespace) {
    static const char *const HARMLESS[] = {"/core/", "/material/", "/production/", "/trianglesets/",
                                           "/beamlattice/"};
    for (size_t i = 0; i < COUNT_OF(HARMLESS); i++)
        if (strstr(namespace, HARMLESS[i]))
            return true;
    if (!strstr(namespace, "/slice/"))
        return fail_at(context, ERROR_UNSUPPORTED, xml_place(xml),
                       "The model requires the 3MF extension '%s', which is not supported. Export "
                       "it as plain meshes.",
                       namespace);
    add_warning(context, "unsupported_extension",
                "The model requires the 3MF slice extension. Its meshes are drawn, and may be "
                "coarser than its slices.");
    return true;
}

static bool start_model(Xml *xml, void *state) {
    Part *part = state;
    const char *required = xml_attribute(xml, "requiredextensions");
    Text prefixes = text_of(NULL, NULL, bytes_of_string(required ? required : ""));
    while (text_skip_space(&prefixes)) {
        Bytes prefix = text_word(&prefixes);
        char name[64];
        snprintf(name, sizeof name, "xmlns:%.*s", (int)prefix.size, prefix.data);
        const char *namespace = xml_attribute(xml, name);
        if (namespace && !check_extension(xml, part->context, namespace))
            return false;
    }
    const char *unit = xml_attribute(xml, "unit");
    part->unit = unit_by_name(part->context, unit ? unit : "millimeter");
    return true;
}

static const Field VERTEX_FIELDS[] = {
    {"x", FIELD_NUMBER, 0, true}, {"y", FIELD_NUMBER, 1, true}, {"z", FIELD_NUMBER, 2, true}, {0}};

static const Field TRIANGLE_FIELDS[] = {
    {"v1", FIELD_INDEX, SLOT_CORNERS, true},
    {"v2", FIELD_INDEX, SLOT_CORNERS + 1, true},
    {"v3", FIELD_INDEX, SLOT_CORNERS + 2, true},
    {"pid", FIELD_INDEX, SLOT_GROUP, false},
    {"p1", FIELD_INDEX, SLOT_ENTRIES, false},
    {"p2", FIELD_INDEX, SLOT_ENTRIES + 1, false},
    {"p3", FIELD_INDEX, SLOT_ENTRIES + 2, false},
    {"materialid", FIELD_INDEX, SLOT_GROUP, false}, /* 3MF 0.93 */
    {"paint_color", FIELD_TEXT, 0, false},          /* Bambu Studio, OrcaSlicer */
    {":mmu_segmentation", FIELD_TEXT, 0, false},    /* PrusaSlicer */
    {0},
};

static const XmlRule MESH_RULES[] = {
    {"vertices",
     .children = XML_RULES({"vertex", .fields = VERTEX_FIELDS, .take_rows = take_vertices})},
    {"triangles",
     .children = XML_RULES({"triangle", .fields = TRIANGLE_FIELDS, .take_rows = take_triangles})},
    {":beamlattice", lattice_start, .children = LATTICE_RULES},
    {0},
};

const XmlRule OBJECT_RULES[] = {
    {"mesh", .end = end_mesh, .children = MESH_RULES},
    {"components", .children = XML_RULES({"component", .start = start_component})},
    {"metadatagroup",
     .children = XML_RULES({"metadata", .start = start_setting, .end = end_setting})},
    {0},
};

static const XmlRule MODEL_RULES[] = {
    {"resources", .children = RESOURCE_RULES},
    {"build", .children = XML_RULES({"item", .start = start_item})},
    {0},
};

static bool check_unique_ids(const Part *part) {
    const Object *objects = part->objects.items;
    for (size_t i = 1; i < part->objects.count; i++)
        if (objects[i].id == objects[i - 1].id)
            return fail_at(part->context, ERROR_MALFORMED,
                           ((Place){.file = part->name, .line = objects[i].line}),
                           "Two objects have the id %u. Export the model again.", objects[i].id);
    return true;
}

Part *part_read(Context *context, const ZipMember *member, bool keeps_exact) {
    static const XmlRule ROOT = {"model", .start = start_model, .children = MODEL_RULES};
    Part *part = NEW(context, Part, 1);
    if (!part)
        return NULL;
    *part = (Part){.context = context, .name = member->name, .positions.keeps_exact = keeps_exact};
    if (!xml_read_member(context, member, &ROOT, part))
        return NULL;
    sort_by_id(&part->objects);
    sort_by_id(&part->groups);
    return check_unique_ids(part) ? part : NULL;
}

Object *part_object(const Part *part, uint32_t id) {
    return find_by_id(&part->objects, id);
}

Group *part_group(const Part *part, uint32_t id) {
    return find_by_id(&part->groups, id);
}
