/* The Polygon File Format. A text body is parsed into doubles, and then read as a binary one is. */
#include "renderer/formats/common/number_rows.h"
#include "renderer/formats/ply/ply_mesh.h"

typedef struct {
    Text body;
    PlyHeader header;
    PlyMesh mesh;
    size_t element;
    uint64_t record;     /* the next one of that element */
    size_t offset;       /* of that record in the body, or in its doubles */
    DoubleArray pending; /* the start of a record that goes on in the next chunk of text */
} Reader;

static Place place_of(const Reader *reader, size_t offset) {
    Text text = reader->body;
    if (!reader->header.is_text)
        return (Place){.file = text.file, .byte = (uint64_t)(text.at - text.start) + offset};
    text_skip_comments(&text);
    for (size_t i = 0; i < offset / sizeof(double); i++) {
        double number;
        text_take_double(&text, &number);
        text_skip_comments(&text);
    }
    return text_place(&text);
}

/* The fault lies this many records, of this size, after the reader's position. */
static bool fail_at_record(const Reader *reader, ErrorCode code, size_t records, size_t stride,
                           const char *problem) {
    const PlyElement *element = &reader->header.elements.items[reader->element];
    Place place = place_of(reader, reader->offset + records * stride);
    return fail_at(reader->body.context, code, place, "%s %llu, \"%.*s\" %llu of %llu: %s",
                   place.line ? "Line" : "Byte", (unsigned long long)(place.line + place.byte),
                   (int)MIN(element->name.size, 40), element->name.data,
                   (unsigned long long)(reader->record + records + 1),
                   (unsigned long long)element->count, problem);
}

/* NULL after the last. */
static const PlyElement *current_element(Reader *reader) {
    for (; reader->element < reader->header.elements.count; reader->element++, reader->record = 0)
        if (reader->record < reader->header.elements.items[reader->element].count)
            return &reader->header.elements.items[reader->element];
    return NULL;
}

/* Takes as many whole records as there are, and leaves the rest in `bytes`. */
static bool read_records(Reader *reader, Bytes *bytes) {
    PlyRun run;
    for (const PlyElement *element; (element = current_element(reader));) {
        if (!ply_run_find(element, *bytes, reader->header.is_swapped,
                          element->count - reader->record, &run))
            return fail_at_record(reader, ERROR_MALFORMED, 0, 0,
                                  "a list's length is not a count. Check the header against the "
                                  "data, or export the file again.");
        if (run.count == 0)
            break;
        if (!ply_mesh_add(&reader->mesh, element, &run, reader->record == 0))
            return fail_at_record(reader, ERROR_MALFORMED, reader->mesh.bad_record, run.stride,
                                  "it cites a vertex that the file does not have; they count from "
                                  "0. Export the file again.");
        size_t size = run.count * run.stride;
        *bytes = (Bytes){bytes->data + size, bytes->size - size};
        reader->offset += size;
        reader->record += run.count;
    }
    return true;
}

static bool take_numbers(void *state, const NumberRows *rows) {
    Reader *reader = state;
    Context *context = reader->body.context;
    DoubleArray *pending = &reader->pending;
    if (pending->count && !array_append(context, pending, &rows->numbers))
        return false;
    const DoubleArray *numbers = pending->count ? pending : &rows->numbers;
    Bytes bytes = {(const uint8_t *)numbers->items, numbers->count * sizeof(double)};
    if (!read_records(reader, &bytes))
        return false;
    if (bytes.size && !current_element(reader)) {
        Place place = place_of(reader, reader->offset);
        return fail_at(context, ERROR_MALFORMED, place,
                       "Line %llu: there are more numbers than the header declares. Correct its "
                       "counts and properties, or export the file again.",
                       (unsigned long long)place.line);
    }
    pending->count = 0;
    if (!array_reserve(context, pending, bytes.size / sizeof(double)))
        return false;
    if (bytes.size && bytes.data != (const uint8_t *)pending->items)
        memmove(pending->items, bytes.data, bytes.size);
    pending->count = bytes.size / sizeof(double);
    return true;
}

static bool read_binary_body(Reader *reader) {
    Bytes bytes = {reader->body.at, (size_t)(reader->body.end - reader->body.at)};
    if (!read_records(reader, &bytes))
        return false;
    Text rest = text_of(NULL, NULL, bytes);
    if (!current_element(reader) && text_skip_space(&rest))
        add_warning(reader->body.context, "trailing_data",
                    "%zu bytes after the last element are ignored.", bytes.size);
    return true;
}

/* Only a file that says at once that it is text is tidied, since that would spoil a binary body. */
static bool open_file(Context *context, File file, Text *text) {
    if (memmem(file.bytes.data, MIN(file.bytes.size, 32), "ascii", 5))
        return text_open(context, file.name, file.bytes, text);
    if (!text_decode(context, file.name, file.bytes, &file.bytes))
        return false;
    *text = text_of(context, file.name, file.bytes);
    return true;
}

static bool ply_read(Context *context, const Source *source, Model *model) {
    Reader reader = {0};
    if (!open_file(context, source->file, &reader.body) ||
        !ply_read_header(&reader.body, &reader.header) ||
        !ply_mesh_start(context, source, &reader.header, &reader.mesh))
        return false;
    if (!(reader.header.is_text ? number_rows_read(&reader.body, take_numbers, &reader)
                                : read_binary_body(&reader)))
        return false;
    memory_free(context, reader.pending.items);
    if (current_element(&reader))
        return fail_at_record(&reader, ERROR_TRUNCATED, 0, 0,
                              "the file ends here. Send the whole file.");
    return ply_mesh_finish(&reader.mesh, model);
}

const Format PLY_FORMAT = {"ply", "ply", ply_detect, ply_read};
