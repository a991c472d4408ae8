#include "tests/support/zip_writing.h"

#include <zlib.h>

enum { LOCAL_HEADER_SIZE = 30, ENTRY_SIZE = 46, END_SIZE = 22 };

static void put_number(uint8_t *at, size_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

/* The fields that a local header and a directory entry have in common, from the version on. */
static void put_description(uint8_t *at, File file) {
    put_number(at, 20, 2);
    put_number(at + 10, crc32_z(0, file.bytes.data, file.bytes.size), 4);
    put_number(at + 14, file.bytes.size, 4);
    put_number(at + 18, file.bytes.size, 4);
    put_number(at + 22, strlen(file.name), 2);
}

Bytes zip_of(Context *context, const File *files, size_t count) {
    size_t members_size = 0, directory_size = 0;
    for (size_t i = 0; i < count; i++) {
        members_size += LOCAL_HEADER_SIZE + strlen(files[i].name) + files[i].bytes.size;
        directory_size += ENTRY_SIZE + strlen(files[i].name);
    }
    size_t size = members_size + directory_size + END_SIZE;
    uint8_t *zip = NEW_ZEROED(context, uint8_t, size);
    if (!zip)
        return (Bytes){0};
    uint8_t *member = zip, *entry = zip + members_size;
    for (size_t i = 0; i < count; i++) {
        Bytes name = bytes_of_string(files[i].name);
        put_number(entry, 0x02014B50, 4);
        put_description(entry + 6, files[i]);
        put_number(entry + 42, (size_t)(member - zip), 4);
        entry = mempcpy(entry + ENTRY_SIZE, name.data, name.size);
        put_number(member, 0x04034B50, 4);
        put_description(member + 4, files[i]);
        member = mempcpy(member + LOCAL_HEADER_SIZE, name.data, name.size);
        member = mempcpy(member, files[i].bytes.data, files[i].bytes.size);
    }
    put_number(entry, 0x06054B50, 4);
    put_number(entry + 8, count, 2);
    put_number(entry + 10, count, 2);
    put_number(entry + 12, directory_size, 4);
    put_number(entry + 16, members_size, 4);
    return (Bytes){zip, size};
}
