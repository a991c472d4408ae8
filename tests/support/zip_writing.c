#include "tests/support/zip_writing.h"

#include <zlib.h>

enum { ZIP64_FIELD_SIZE = 28, RECORDS_PER_FILE = 128, END_RECORDS = 98 };

static void put_number(uint8_t **at, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        *(*at)++ = i < sizeof value ? (uint8_t)(value >> 8 * i) : 0;
}

/* zlib's own format is the deflated data between a header of two bytes and a trailer of four. */
static Bytes pack(Context *context, Bytes content, ZipStyle style) {
    if (!style.is_deflated)
        return content;
    uLongf size = compressBound(content.size);
    uint8_t *packed = NEW(context, uint8_t, size);
    bool is_packed = packed && compress2(packed, &size, content.data, content.size, 1) == Z_OK;
    return is_packed ? (Bytes){packed + 2, size - 6} : (Bytes){0};
}

/* The fields that a local header and a directory entry have in common, from the version on. */
static void put_description(uint8_t **at, File file, size_t packed_size, ZipStyle style) {
    put_number(at, 45, 4);
    put_number(at, style.is_deflated ? Z_DEFLATED : 0, 6);
    put_number(at, crc32_z(0, file.bytes.data, file.bytes.size), 4);
    put_number(at, style.is_zip64 ? UINT32_MAX : packed_size, 4);
    put_number(at, style.is_zip64 ? UINT32_MAX : file.bytes.size, 4);
    put_number(at, strlen(file.name), 2);
    put_number(at, style.is_zip64 ? ZIP64_FIELD_SIZE : 0, 2);
}

static void put_name(uint8_t **at, File file, size_t packed_size, size_t offset, ZipStyle style) {
    *at = mempcpy(*at, file.name, strlen(file.name));
    if (!style.is_zip64)
        return;
    put_number(at, 1, 2);
    put_number(at, ZIP64_FIELD_SIZE - 4, 2);
    put_number(at, file.bytes.size, 8);
    put_number(at, packed_size, 8);
    put_number(at, offset, 8);
}

static void put_end(uint8_t **at, size_t count, size_t offset, size_t size, ZipStyle style) {
    if (style.is_zip64) {
        put_number(at, 0x06064B50, 4);
        put_number(at, 44, 20);
        put_number(at, count, 8);
        put_number(at, count, 8);
        put_number(at, size, 8);
        put_number(at, offset, 8);
        put_number(at, 0x07064B50, 8);
        put_number(at, offset + size, 8);
        put_number(at, 1, 4);
        count = offset = size = UINT32_MAX;
    }
    put_number(at, 0x06054B50, 8);
    put_number(at, count, 2);
    put_number(at, count, 2);
    put_number(at, size, 4);
    put_number(at, offset, 4);
    put_number(at, 0, 2);
}

Bytes zip_in_style(Context *context, const File *files, size_t count, ZipStyle style) {
    size_t members_room = 0, directory_room = END_RECORDS;
    for (size_t i = 0; i < count; i++) {
        size_t records = RECORDS_PER_FILE + strlen(files[i].name);
        members_room += records + compressBound(files[i].bytes.size);
        directory_room += records;
    }
    uint8_t *zip = NEW(context, uint8_t, members_room + directory_room);
    if (!zip)
        return (Bytes){0};
    uint8_t *member = zip, *directory = zip + members_room, *entry = directory;
    for (size_t i = 0; i < count; i++) {
        Bytes packed = pack(context, files[i].bytes, style);
        if (style.is_deflated && !packed.data)
            return (Bytes){0};
        size_t offset = (size_t)(member - zip);
        put_number(&member, 0x04034B50, 4);
        put_description(&member, files[i], packed.size, style);
        put_name(&member, files[i], packed.size, offset, style);
        member = mempcpy(member, packed.data, packed.size);
        put_number(&entry, 0x02014B50, 6);
        put_description(&entry, files[i], packed.size, style);
        put_number(&entry, 0, 10);
        put_number(&entry, style.is_zip64 ? UINT32_MAX : offset, 4);
        put_name(&entry, files[i], packed.size, offset, style);
    }
    size_t directory_size = (size_t)(entry - directory);
    uint8_t *end = (uint8_t *)memmove(member, directory, directory_size) + directory_size;
    put_end(&end, count, (size_t)(member - zip), directory_size, style);
    return (Bytes){zip, (size_t)(end - zip)};
}

Bytes zip_of(Context *context, const File *files, size_t count) {
    return zip_in_style(context, files, count, (ZipStyle){0});
}
