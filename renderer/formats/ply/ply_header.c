#include "renderer/formats/ply/ply_header.h"

enum { DETECTION_SIZE = 256 };

const uint8_t PLY_TYPE_SIZES[PLY_TYPE_COUNT] = {
#define X(name, Type, spelling, other_spelling) sizeof(Type),
    PLY_TYPES(X)
#undef X
};

static const char *const TYPE_NAMES[PLY_TYPE_COUNT][2] = {
#define X(name, Type, spelling, other_spelling) {spelling, other_spelling},
    PLY_TYPES(X)
#undef X
};

static const char *const ROLE_NAMES[PLY_UNUSED] = {
    [PLY_X] = "x",
    [PLY_Y] = "y",
    [PLY_Z] = "z",
    [PLY_NORMAL_X] = "nx normal_x",
    [PLY_NORMAL_Y] = "ny normal_y",
    [PLY_NORMAL_Z] = "nz normal_z",
    [PLY_RED] = "red r diffuse_red",
    [PLY_GREEN] = "green g diffuse_green",
    [PLY_BLUE] = "blue b diffuse_blue",
    [PLY_ALPHA] = "alpha diffuse_alpha",
    [PLY_SPLAT_RED] = "f_dc_0",
    [PLY_SPLAT_GREEN] = "f_dc_1",
    [PLY_SPLAT_BLUE] = "f_dc_2",
    [PLY_U] = "s u texture_u texture_s",
    [PLY_V] = "t v texture_v texture_t",
    [PLY_EDGE_FROM] = "vertex1",
    [PLY_EDGE_TO] = "vertex2",
    [PLY_TEXTURE_NUMBER] = "texnumber",
    [PLY_CORNERS] = "vertex_indices vertex_index",
    [PLY_CORNER_UVS] = "texcoord",
};

static const char *const ELEMENT_NAMES[PLY_OTHERS] = {"vertex vertices", "face faces", "tristrips",
                                                      "edge"};

bool ply_detect(Bytes bytes) {
    Text text = text_sample(bytes, DETECTION_SIZE);
    return text_skip_space(&text) && text_take_word(&text, "ply");
}

static bool read_format(Text *text, PlyHeader *header) {
    bool is_little = text_take_word(text, "binary_little_endian");
    bool is_big = !is_little && text_take_word(text, "binary_big_endian");
    header->is_text = !is_little && !is_big;
    header->is_swapped = BYTE_ORDER == LITTLE_ENDIAN ? is_big : is_little;
    return !header->is_text || text_take_word(text, "ascii") ||
           text_expected(text, "ascii, binary_little_endian or binary_big_endian");
}

static bool read_element(Text *text, PlyHeader *header) {
    PlyElement element = {.name = text_word(text)};
    while (element.kind < PLY_OTHERS && !word_is_among(element.name, ELEMENT_NAMES[element.kind]))
        element.kind++;
    Text before = *text;
    int64_t count = 0;
    if (!text_take_integer(text, &count) || count < 0)
        return text_expected(&before, "a count");
    element.count = (uint64_t)count;
    if (element.kind == PLY_VERTICES && header->vertex_count)
        element.kind = PLY_OTHERS;
    if (element.kind == PLY_VERTICES)
        header->vertex_count = element.count;
    return array_push(text->context, &header->elements, element);
}

static bool read_type(Text *text, PlyType *type) {
    for (*type = 0; *type < PLY_TYPE_COUNT; ++*type)
        if (text_take_word(text, TYPE_NAMES[*type][0]) ||
            text_take_word(text, TYPE_NAMES[*type][1]))
            return true;
    return text_expected(text, "a type such as float or uchar");
}

static bool read_property(Text *text, PlyHeader *header) {
    if (header->elements.count == 0)
        return text_fail(text, ERROR_MALFORMED,
                         "a property comes before any element. Export the file again.");
    PlyElement *element = &header->elements.items[header->elements.count - 1];
    PlyProperty property = {.is_list = text_take_word(text, "list")};
    if ((property.is_list && !read_type(text, &property.length_type)) ||
        !read_type(text, &property.type))
        return false;
    Bytes name = text_word(text);
    while (property.role < PLY_UNUSED && !word_is_among(name, ROLE_NAMES[property.role]))
        property.role++;
    if (element->has[property.role] || property.is_list != (property.role >= PLY_CORNERS))
        property.role = PLY_UNUSED;
    element->has[property.role] = true;
    if (property.role == PLY_RED && property.type < PLY_FLOAT32)
        element->full_color = property.type == PLY_UINT16 ? UINT16_MAX : UINT8_MAX;
    return array_push(text->context, &element->properties, property);
}

/* Comments are free text, and some writers leave out the word "comment". */
static bool read_other(Text *text, PlyHeader *header) {
    if (!text_take_word(text, "comment") || !text_take_word(text, "TextureFile"))
        return true;
    return array_push(text->context, &header->texture_names, text_rest_of_line(text));
}

/* Says what the element lacks, if it cannot be drawn without that. */
static const char *missing_properties(const PlyElement *element) {
    if (element->kind == PLY_VERTICES && !(element->has[PLY_X] && element->has[PLY_Y]))
        return "properties x, y and z";
    if ((element->kind == PLY_FACES || element->kind == PLY_STRIPS) && !element->has[PLY_CORNERS])
        return "list vertex_indices";
    return NULL;
}

static bool check_elements(const Text *text, PlyHeader *header) {
    /* In a text a value takes a digit and a space, which the last may lack. */
    uint64_t room = (uint64_t)(text->end - text->at) + header->is_text;
    for (size_t i = 0; i < header->elements.count; i++) {
        PlyElement *element = &header->elements.items[i];
        int name_length = (int)MIN(element->name.size, 40);
        if (element->count && missing_properties(element))
            return fail_at(text->context, ERROR_UNSUPPORTED, ((Place){.file = text->file}),
                           "The PLY element \"%.*s\" has no %s. Export the model as a plain mesh.",
                           name_length, element->name.data, missing_properties(element));
        uint64_t least_size = 0;
        for (size_t j = 0; j < element->properties.count; j++) {
            PlyProperty *property = &element->properties.items[j];
            PlyType first = property->is_list ? property->length_type : property->type;
            least_size += header->is_text ? 2 : PLY_TYPE_SIZES[first];
            if (header->is_text)
                property->type = property->length_type = PLY_FLOAT64;
        }
        if (least_size == 0)
            element->count = 0;
        else if (element->count > room / least_size)
            return fail_at(text->context, ERROR_TRUNCATED, ((Place){.file = text->file}),
                           "The PLY file is too short for the %llu of \"%.*s\" that its header "
                           "counts. Send the whole file.",
                           (unsigned long long)element->count, name_length, element->name.data);
        room -= element->count * least_size;
    }
    return true;
}

bool ply_read_header(Text *text, PlyHeader *header) {
    *header = (PlyHeader){.is_text = true};
    if (!text_skip_space(text) || !text_take_word(text, "ply"))
        return text_expected(text, "\"ply\"");
    text_next_line(text);
    bool has_bare_returns = text->at[-1] == '\r';
    for (; text_skip_space(text) && !text_take_word(text, "end_header"); text_next_line(text)) {
        bool is_read = text_take_word(text, "format")     ? read_format(text, header)
                       : text_take_word(text, "element")  ? read_element(text, header)
                       : text_take_word(text, "property") ? read_property(text, header)
                                                          : read_other(text, header);
        if (!is_read)
            return false;
    }
    if (text->at == text->end)
        return text_expected(text, "the end of the header");
    /* A binary body may well begin with a line feed. */
    text->at = text_find_line_end(text->at, text->end);
    if (has_bare_returns && text->at < text->end)
        text->at++;
    else
        text_next_line(text);
    return check_elements(text, header);
}
