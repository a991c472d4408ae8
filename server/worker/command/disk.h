/* The file system, which only the command line touches. */
#pragma once

#include "renderer/base/sink.h"
#include "renderer/formats/files.h"

/* Reports errno, as in `cannot read "a.stl": No such file`. Always false. */
bool disk_fail(Context *context, const char *verb, const char *path);

/* Maps a file, or standard input for "-", until the process ends. Like an upload, it does not count
 * against the job's memory. */
bool disk_read(Context *context, const char *path, Bytes *bytes);

/* What follows the last slash. */
const char *disk_last_step(const char *path);

bool disk_is_folder(const char *path);
/* Makes every folder on the way to `path`'s last step. */
bool disk_make_parents(Context *context, const char *path);

typedef ARRAY(const char *) Paths;

/* Adds the paths of the files in and below a folder, relative to it: the shallowest first, and then
 * by name. It leaves out hidden ones and links to folders, and stops at `max_depth` levels of
 * folders or after `max_entries` entries. A folder that cannot be read gives a warning. */
bool disk_list(Context *context, const char *folder, size_t max_depth, size_t max_entries,
               Paths *paths);

/* A file that appears whole or not at all. Standard output ("-"), a pipe or a device is simply
 * written to. */
typedef struct {
    Sink sink;
    int descriptor;
    const char *path;
    bool is_draft; /* it has another name until it is closed */
} OutputFile;

bool output_open(Context *context, const char *path, OutputFile *file);
/* Keeps the file if `is_whole`, and tells whether it did. */
bool output_close(Context *context, OutputFile *file, bool is_whole);
