/* The records are those of PKWARE's APPNOTE, section 4.3. */
#include "server/worker/output/zip_writer.h"

#include <isa-l/crc.h>

#include "renderer/base/vector_state.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are written as they lie");

enum { ZIP_VERSION = 10, FIRST_OF_JANUARY_1980 = 1 << 5 | 1 };

typedef struct __attribute__((packed)) {
    uint16_t version_needed, flags, method, time, date;
    uint32_t crc, packed_size, size;
    uint16_t name_length, extra_length;
} MemberFacts;

typedef struct __attribute__((packed)) {
    uint32_t signature;
    MemberFacts facts;
} LocalHeader;

typedef struct __attribute__((packed)) {
    uint32_t signature;
    uint16_t version_made_by;
    MemberFacts facts;
    uint16_t comment_length, disk, internal_attributes;
    uint32_t external_attributes, offset;
} DirectoryHeader;

typedef struct __attribute__((packed)) {
    uint32_t signature;
    uint16_t disk, directory_disk, members_on_disk, members;
    uint32_t directory_size, directory_offset;
    uint16_t comment_length;
} EndRecord;

bool zip_writer_add(Context *context, ZipWriter *zip, const char *name, Bytes content) {
    size_t name_length = strlen(name);
    uint64_t end = zip->written + sizeof(LocalHeader) + name_length + content.size;
    if (end >= UINT32_MAX || zip->member_count + 1 >= UINT16_MAX)
        return fail(context, ERROR_TOO_COMPLEX,
                    "The ZIP would be past the limit of 4 GiB or 65,534 files. Ask for fewer views "
                    "or passes, or for smaller pictures.");
    MemberFacts facts = {.version_needed = ZIP_VERSION,
                         .date = FIRST_OF_JANUARY_1980,
                         .crc = crc32_gzip_refl(0, content.data, content.size),
                         .packed_size = content.size,
                         .size = content.size,
                         .name_length = name_length};
    clear_vector_state();
    LocalHeader local = {0x04034B50, facts};
    DirectoryHeader listed = {0x02014B50, ZIP_VERSION, facts, .offset = zip->written};
    Sink *directory = &zip->directory.sink;
    zip->written = end;
    zip->member_count++;
    return sink_write(context, directory, &listed, sizeof listed) &&
           sink_write(context, directory, name, name_length) &&
           sink_write(context, zip->out, &local, sizeof local) &&
           sink_write(context, zip->out, name, name_length) &&
           sink_write(context, zip->out, content.data, content.size);
}

bool zip_writer_finish(Context *context, ZipWriter *zip) {
    Bytes directory = memory_sink_bytes(&zip->directory);
    EndRecord end = {.signature = 0x06054B50,
                     .members_on_disk = zip->member_count,
                     .members = zip->member_count,
                     .directory_size = directory.size,
                     .directory_offset = zip->written};
    return sink_write(context, zip->out, directory.data, directory.size) &&
           sink_write(context, zip->out, &end, sizeof end);
}
