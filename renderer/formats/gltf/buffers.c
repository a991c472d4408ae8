#include "renderer/formats/gltf/buffers.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "renderer/formats/gltf/container.h"
#include "renderer/formats/gltf/meshopt.h"

enum { NOT_BASE64 = 0xFF };

static bool decode_base64(Gltf *gltf, const json_t *object, Bytes text, Bytes *bytes) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256];
    memset(values, NOT_BASE64, sizeof values);
    for (int i = 0; i < 64; i++)
        values[(uint8_t)DIGITS[i]] = i;
    uint8_t *start = NEW(gltf->context, uint8_t, text.size / 4 * 3 + 2), *to = start;
    if (!start)
        return false;
    const uint8_t *at = text.data, *end = at + text.size;
    for (; end - at >= 4; at += 4, to += 3) {
        unsigned a = values[at[0]], b = values[at[1]], c = values[at[2]], d = values[at[3]];
        if ((a | b | c | d) == NOT_BASE64)
            break;
        to[0] = a << 2 | b >> 4, to[1] = b << 4 | c >> 2, to[2] = c << 6 | d;
    }
    /* The end, and whatever follows a line break, goes a digit at a time. */
    for (unsigned bits = 0, bit_count = 0; at < end && *at != '='; at++) {
        if (isspace(*at))
            continue;
        if (values[*at] == NOT_BASE64)
            return gltf_malformed(gltf, object, "the data URI is not valid base64");
        bits = bits << 6 | values[*at];
        bit_count += 6;
        if (bit_count >= 8)
            *to++ = bits >> (bit_count -= 8);
    }
    *bytes = (Bytes){start, to - start};
    return true;
}

/* The result is terminated. */
static bool decode_percents(Context *context, Bytes text, Bytes *bytes) {
    uint8_t *start = NEW(context, uint8_t, text.size + 1), *to = start;
    if (!start)
        return false;
    for (const uint8_t *at = text.data, *end = at + text.size; at < end; at++) {
        bool is_escape = *at == '%' && end - at > 2 && isxdigit(at[1]) && isxdigit(at[2]);
        *to++ = is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at;
        at += is_escape ? 2 : 0;
    }
    *to = '\0';
    *bytes = (Bytes){start, to - start};
    return true;
}

static bool read_data_uri(Gltf *gltf, const json_t *object, const char *uri, Bytes *bytes) {
    const char *comma = strchr(uri, ',');
    if (!comma)
        return gltf_malformed(gltf, object, "the data URI has no comma");
    bool is_base64 = comma - uri > 7 && strncasecmp(comma - 7, ";base64", 7) == 0;
    return is_base64 ? decode_base64(gltf, object, gltf_payload(gltf, comma + 1), bytes)
                     : decode_percents(gltf->context, bytes_of_string(comma + 1), bytes);
}

bool gltf_read_uri(Gltf *gltf, const json_t *object, Bytes *bytes) {
    const char *uri = gltf_string(gltf, object, "uri", "");
    if (strncasecmp(uri, "data:", 5) == 0)
        return read_data_uri(gltf, object, uri, bytes);

    /* Not every exporter escapes a percent sign, so the name is also tried as it stands. */
    Context *context = gltf->context;
    const Source *source = gltf->source;
    Bytes name;
    File file = {0};
    if (!gltf_is_sound(gltf) || !decode_percents(context, bytes_of_string(uri), &name) ||
        !files_find(context, source->files, source->file.name, (const char *)name.data, &file) ||
        (!file.name && strchr(uri, '%') &&
         !files_find(context, source->files, source->file.name, uri, &file)))
        return false;
    memory_free(context, name.data);
    *bytes = file.name && !file.bytes.data ? bytes_of_string("") : file.bytes;
    return true;
}

static const Bytes *load_buffer(Gltf *gltf, Item *buffer) {
    if (buffer->loaded)
        return buffer->loaded;
    Bytes *bytes = gltf_scratch(gltf, 1, sizeof *bytes);
    const char *uri = gltf_string(gltf, buffer->json, "uri", NULL);
    if (!bytes || (uri && !gltf_read_uri(gltf, buffer->json, bytes)))
        return NULL;
    if (!uri && buffer->index == 0)
        *bytes = gltf->binary;
    if (bytes->data)
        return buffer->loaded = bytes;
    if (uri)
        gltf_report(gltf, ERROR_MISSING_FILE, buffer->json,
                    "the geometry is in \"%.200s\", which is missing. Send that file with the "
                    "model, as a further part or in a ZIP, or export a .glb file",
                    uri);
    else
        gltf_report(gltf, ERROR_MALFORMED, buffer->json,
                    "the buffer has no \"uri\" and no GLB chunk");
    return NULL;
}

/* The bytes that an object's `buffer`, `byteOffset` and `byteLength` name. */
static bool read_range(Gltf *gltf, const json_t *object, Bytes *range) {
    Item *buffer = gltf_required_item(gltf, TABLE_BUFFERS, object, "buffer");
    uint64_t offset = gltf_integer(gltf, object, "byteOffset", 0);
    uint64_t end = offset + gltf_integer(gltf, object, "byteLength", 0);
    const Bytes *bytes =
        buffer && gltf_require(gltf, object, "byteLength") ? load_buffer(gltf, buffer) : NULL;
    if (!bytes || !gltf_is_sound(gltf))
        return false;
    if (end > bytes->size) {
        bool was_promised = end <= gltf_number(gltf, buffer->json, "byteLength", 0);
        gltf_report(gltf, was_promised ? ERROR_TRUNCATED : ERROR_MALFORMED, object,
                    "the view ends at byte %llu of buffer %zu, which has only %zu",
                    (unsigned long long)end, buffer->index, bytes->size);
        return false;
    }
    *range = (Bytes){bytes->data + offset, end - offset};
    return true;
}

static bool decompress(Gltf *gltf, const json_t *extension, Bytes *bytes) {
    MeshoptStream stream = {.mode = gltf_string(gltf, extension, "mode", ""),
                            .filter = gltf_string(gltf, extension, "filter", "NONE"),
                            .count = gltf_integer(gltf, extension, "count", 0),
                            .stride = gltf_integer(gltf, extension, "byteStride", 0)};
    if (!read_range(gltf, extension, &stream.encoded))
        return false;
    if (!meshopt_is_plausible(&stream))
        return gltf_malformed(
            gltf, extension,
            "the meshopt mode, filter, stride, count and length do not fit together");
    uint8_t *decoded = memory_alloc(gltf->context, stream.count, stream.stride);
    *bytes = (Bytes){decoded, stream.count * stream.stride};
    return decoded && (meshopt_decode(&stream, decoded) ||
                       gltf_malformed(gltf, extension, "the meshopt data is damaged"));
}

const View *gltf_view(Gltf *gltf, const json_t *object) {
    Item *item = gltf_required_item(gltf, TABLE_VIEWS, object, "bufferView");
    if (!item || item->loaded)
        return item ? item->loaded : NULL;
    View *view = gltf_scratch(gltf, 1, sizeof *view);
    if (!view)
        return NULL;
    view->stride = gltf_integer(gltf, item->json, "byteStride", 0);
    const json_t *meshopt = gltf_extension(gltf, item->json, "KHR_meshopt_compression");
    if (!meshopt)
        meshopt = gltf_extension(gltf, item->json, "EXT_meshopt_compression");
    if (meshopt ? decompress(gltf, meshopt, &view->bytes)
                : read_range(gltf, item->json, &view->bytes))
        item->loaded = view;
    return item->loaded;
}
