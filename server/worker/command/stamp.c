/* A stamp is a row of terminated strings: the request, then each file's path and state, and last an
 * empty one. */
#include "server/worker/command/stamp.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    char text[64];
} FileState;

static FileState state_of(const char *path) {
    FileState state = {"missing"};
    struct stat status;
    if (stat(path, &status) == 0)
        snprintf(state.text, sizeof state.text, "%lld %lld.%09ld", (long long)status.st_size,
                 (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    return state;
}

bool stamp_write(Context *context, const char *path, const char *request, const Paths *files) {
    FILE *stamp = fopen(path, "we");
    if (!stamp)
        return disk_fail(context, "write", path);
    fprintf(stamp, "%s%c", request, 0);
    for (size_t i = 0; i < files->count; i++)
        fprintf(stamp, "%s%c%s%c", files->items[i], 0, state_of(files->items[i]).text, 0);
    fputc(0, stamp);
    return fclose(stamp) == 0 || disk_fail(context, "write", path);
}

bool stamp_holds(const char *path, const char *request) {
    FILE *stamp = fopen(path, "re");
    if (!stamp)
        return false;
    char *text = NULL;
    size_t capacity = 0;
    bool holds = getdelim(&text, &capacity, 0, stamp) > 0 && strcmp(text, request) == 0;
    while (holds && (holds = getdelim(&text, &capacity, 0, stamp) > 0) && *text) {
        FileState state = state_of(text);
        holds = getdelim(&text, &capacity, 0, stamp) > 0 && strcmp(text, state.text) == 0;
    }
    free(text);
    fclose(stamp);
    return holds;
}
