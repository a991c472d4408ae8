#include "server/worker/output/views_zip.h"

#include <stdio.h>

#include "server/worker/output/view_json.h"
#include "server/worker/output/zip_writer.h"

typedef struct {
    Shoot *shoot;
    ZipWriter zip;
    MemorySink member; /* the one being encoded */
    JsonText index;
    const char *separator; /* before the next file in the index */
} Archive;

/* Moves the encoded member into the ZIP, and lists it in the index under `key`. */
static bool add_member(Archive *archive, const char *key, Pass pass, size_t view,
                       const char *ending) {
    char name[48];
    snprintf(name, sizeof name, "%s_%03zu.%s", pass_name(pass), view, ending);
    json_put_string(&archive->index, archive->separator, key);
    json_put_string(&archive->index, ":", name);
    archive->separator = ",";
    Bytes content = memory_sink_bytes(&archive->member);
    archive->member.bytes.count = 0;
    return zip_writer_add(archive->shoot->context, &archive->zip, name, content);
}

static bool add_pass(Archive *archive, Pass pass, size_t view) {
    Shoot *shoot = archive->shoot;
    Sink *member = &archive->member.sink;
    if (pass == PASS_DEPTH && !(depth_write_npy(shoot->context, &shoot->picture, member) &&
                                add_member(archive, "depth_npy", pass, view, "npy")))
        return false;
    ImageFormat format = pass == PASS_COLOR ? shoot->options->format : IMAGE_PNG;
    return shoot_encode(shoot, shoot_raster(shoot, pass), format, member) &&
           add_member(archive, pass_name(pass), pass, view, IMAGE_KINDS[format].ending);
}

static bool add_view(Archive *archive, size_t view) {
    const DrawOptions *draw = &archive->shoot->options->draw;
    if (!shoot_draw(archive->shoot, view))
        return false;
    json_put(&archive->index, view ? ",\n" : "\n");
    archive->separator = "{\"files\":{";
    for (unsigned pass = PASS_COLOR; pass <= PASS_ID; pass <<= 1)
        if (draw->passes & pass && !add_pass(archive, pass, view))
            return false;
    json_put(&archive->index, "}");
    json_put_view(&archive->index, &archive->shoot->cameras[view], draw->width, draw->height);
    json_put(&archive->index, "}");
    return true;
}

static void start_index(JsonText *index, const Shoot *shoot) {
    const DrawOptions *draw = &shoot->options->draw;
    json_put_integer(index, "{\"width\":", draw->width);
    json_put_integer(index, ",\"height\":", draw->height);
    if (draw->passes & PASS_DEPTH) {
        json_put(index, ",\"depth_range\":[");
        json_put(index, shoot->depth_range.text);
        json_put(index, "]");
    }
    json_put(index, ",\"views\":[");
}

bool views_zip_write(Shoot *shoot, Sink *out) {
    Context *context = shoot->context;
    MemorySink index = memory_sink();
    Archive archive = {shoot, zip_writer(out), memory_sink(),
                       .index = {context, .out = &index.sink}};
    start_index(&archive.index, shoot);
    for (size_t view = 0; view < shoot->options->views.count; view++)
        if (!add_view(&archive, view))
            return false;
    json_put(&archive.index, "]");
    return json_finish(&archive.index) &&
           zip_writer_add(context, &archive.zip, "views.json", memory_sink_bytes(&index)) &&
           zip_writer_finish(context, &archive.zip);
}
