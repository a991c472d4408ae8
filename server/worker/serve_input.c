#include "server/worker/serve_input.h"

#include <sys/mman.h>
#include <unistd.h>

#include "protocol/json_members.h"

/* Up to here, one call that maps every page is cheaper than a fault for every few. */
enum { MAX_PREMAPPED_BYTES = 512 << 20 };

/* The list goes into the model's record, which must fit in a frame and in a NATS message. */
enum { MAX_CONTENTS_BYTES = 768 << 10 };

bool input_map(Context *context, int file, Bytes *body) {
    off_t size = lseek(file, 0, SEEK_END);
    if (size <= 0) {
        input_unmap(*body);
        *body = bytes_of_string("");
        return size == 0 || fail(context, ERROR_INTERNAL, "The worker has no input: %m.");
    }
    int flags = MAP_PRIVATE | (size <= MAX_PREMAPPED_BYTES ? MAP_POPULATE : 0);
    void *data = body->size ? mremap((void *)body->data, body->size, (size_t)size, MREMAP_MAYMOVE)
                            : mmap(NULL, (size_t)size, PROT_READ, flags, file, 0);
    if (data == MAP_FAILED)
        return fail(context, ERROR_INTERNAL, "The worker cannot map its input: %m.");
    *body = (Bytes){data, (size_t)size};
    return true;
}

void input_unmap(Bytes body) {
    if (body.size)
        munmap((void *)body.data, body.size);
}

bool input_read_options(Context *context, const json_t *pairs, OptionTexts *texts) {
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        OptionText text = {json_string_value(json_array_get(pair, 0)),
                           json_string_value(json_array_get(pair, 1))};
        if (!array_push(context, texts, text))
            return false;
    }
    return true;
}

static bool add_part(Context *context, Task *task, const json_t *part, Bytes body) {
    uint64_t offset = (uint64_t)member_integer(part, "offset");
    uint64_t size = (uint64_t)member_integer(part, "size");
    if (offset > body.size || size > body.size - offset)
        return fail(context, ERROR_INTERNAL,
                    "The stored model is shorter than its record. Delete it and upload it again.");
    File file = {member_string(part, "name"), {body.data + offset, size}};
    if (member_is(part, "role", "model"))
        task->main_file = file;
    else if (member_is(part, "role", "scene"))
        task->scene = file;
    else
        return files_add(context, &task->files, file);
    return true;
}

bool input_fill_task(Context *context, Task *task, const json_t *input, Bytes body) {
    const json_t *parts = json_object_get(input, "parts");
    if (!parts)
        return task_set_body(context, task, member_string(input, "content_type"), body);
    for (size_t i = 0; i < json_array_size(parts); i++)
        if (!add_part(context, task, json_array_get(parts, i), body))
            return false;
    return input_read_options(context, json_object_get(input, "options"), &task->form_options);
}

static void describe_part(json_t *parts, const char *role, File file, Bytes body) {
    if (!file.name)
        return;
    json_int_t offset = file.bytes.size ? file.bytes.data - body.data : 0;
    json_array_append_new(parts, json_pack("{s:s, s:s, s:I, s:I}", "role", role, "name", file.name,
                                           "offset", offset, "size", (json_int_t)file.bytes.size));
}

bool input_describe(Context *context, const Task *task, Bytes body, json_t *done) {
    json_t *parts = json_array(), *options = json_array();
    describe_part(parts, "model", task->main_file, body);
    describe_part(parts, "scene", task->scene, body);
    for (size_t i = 0; i < task->files.items.count; i++)
        describe_part(parts, "file", task->files.items.items[i], body);
    for (size_t i = 0; i < task->form_options.count; i++) {
        OptionText text = task->form_options.items[i];
        json_array_append_new(options, json_pack("[s, s?]", text.name, text.value));
    }
    json_t *contents = json_pack("{s:o, s:o}", "parts", parts, "options", options);
    if (json_dumpb(contents, NULL, 0, JSON_COMPACT) <= MAX_CONTENTS_BYTES)
        return json_object_set_new(done, "contents", contents) == 0 ||
               fail(context, ERROR_OUT_OF_MEMORY, "The worker is out of memory.");
    json_decref(contents);
    return fail(context, ERROR_TOO_COMPLEX,
                "The list of the files and their names is longer than %d KiB. Shorten the names, "
                "or store the files as one ZIP.",
                MAX_CONTENTS_BYTES >> 10);
}
