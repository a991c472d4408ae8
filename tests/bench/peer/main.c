/* The yardstick: a thumbnailer made of stock parts, and kept warm. Assimp reads the file, Mesa's
 * llvmpipe draws it, and libpng writes it at its fast setting.
 *
 *   peer draw MODEL OUT.png SIZE RUNS
 *       Prints the camera and median times as JSON. Start-up and shader compilation do not count.
 *       total_ms runs from a cached file to a PNG in memory, and encode_ms is the last part of it.
 *       redraw_ms is one more frame of a welded mesh that is already uploaded, without the PNG.
 *   peer repack IN.png
 *       Prints the size that libpng's default settings give the same pixels.
 */
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>
#include <err.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/bench/peer/drawing.h"

enum { MAX_RUNS = 101 };

typedef struct {
    const char *path;
    int size, runs;
    unsigned char *pixels, *png;
    png_alloc_size_t png_capacity, png_bytes;
    double total_ms[MAX_RUNS], encode_ms[MAX_RUNS], redraw_ms[MAX_RUNS];
} Trial;

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times, int count) {
    qsort(times, count, sizeof *times, ascending);
    return times[count / 2];
}

static const struct aiScene *import(const char *path, unsigned extra_steps) {
    const struct aiScene *scene =
        aiImportFile(path, aiProcess_Triangulate | aiProcess_PreTransformVertices | extra_steps);
    if (!scene)
        errx(EXIT_FAILURE, "%s: %s", path, aiGetErrorString());
    return scene;
}

static void encode(Trial *trial) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = trial->size,
                       .height = trial->size,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    trial->png_bytes = trial->png_capacity;
    if (!png_image_write_to_memory(&image, trial->png, &trial->png_bytes, 0, trial->pixels,
                                   -4 * trial->size, NULL))
        errx(EXIT_FAILURE, "libpng: %s", image.message);
}

/* Its first frame is not counted, and so pays for compiling the shaders. */
static void time_redraws(Trial *trial) {
    const struct aiScene *scene = import(trial->path, aiProcess_JoinIdenticalVertices);
    Model model = upload(scene);
    draw(&model, trial->pixels);
    for (int run = 0; run < trial->runs; run++) {
        double start = now_ms();
        draw(&model, trial->pixels);
        trial->redraw_ms[run] = now_ms() - start;
    }
    printf("\"eye\": [%.9g, %.9g, %.9g], \"target\": [%.9g, %.9g, %.9g], ", model.eye[0],
           model.eye[1], model.eye[2], model.target[0], model.target[1], model.target[2]);
    release(&model);
    aiReleaseImport(scene);
}

static void time_whole_jobs(Trial *trial) {
    for (int run = 0; run < trial->runs; run++) {
        double start = now_ms();
        const struct aiScene *scene = import(trial->path, 0);
        Model model = upload(scene);
        draw(&model, trial->pixels);
        double drawn = now_ms();
        encode(trial);
        double done = now_ms();
        trial->encode_ms[run] = done - drawn;
        trial->total_ms[run] = done - start;
        release(&model);
        aiReleaseImport(scene);
    }
}

static void run_trial(const char *path, const char *picture_path, int size, int runs) {
    if (size < 1 || runs < 1 || runs > MAX_RUNS)
        errx(EXIT_FAILURE, "SIZE must be positive, and RUNS from 1 to %d", MAX_RUNS);
    size_t capacity = (size_t)size * size * 5 + 4096;
    Trial trial = {.path = path, .size = size, .runs = runs, .png_capacity = capacity};
    trial.pixels = malloc(capacity);
    trial.png = malloc(capacity);
    start_gl(size);
    printf("{\"assimp\": \"%u.%u\", \"renderer\": \"%s\", \"gl\": \"%s\", \"libpng\": \"%s\", ",
           aiGetVersionMajor(), aiGetVersionMinor(), glGetString(GL_RENDERER),
           glGetString(GL_VERSION), PNG_LIBPNG_VER_STRING);
    time_redraws(&trial);
    time_whole_jobs(&trial);
    printf("\"size\": %d, \"total_ms\": %.3f, \"encode_ms\": %.3f, \"redraw_ms\": %.3f}\n", size,
           median(trial.total_ms, runs), median(trial.encode_ms, runs),
           median(trial.redraw_ms, runs));

    FILE *out = fopen(picture_path, "wb");
    if (!out || fwrite(trial.png, 1, trial.png_bytes, out) != trial.png_bytes || fclose(out))
        err(EXIT_FAILURE, "%s", picture_path);
    free(trial.pixels);
    free(trial.png);
}

static void repack(const char *path) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path))
        errx(EXIT_FAILURE, "%s: %s", path, image.message);
    void *pixels = malloc(PNG_IMAGE_SIZE(image));
    png_alloc_size_t bytes = 0;
    if (!png_image_finish_read(&image, NULL, pixels, 0, NULL) ||
        !png_image_write_get_memory_size(image, bytes, 0, pixels, 0, NULL))
        errx(EXIT_FAILURE, "%s: %s", path, image.message);
    printf("%zu\n", bytes);
    free(pixels);
}

int main(int argc, char **argv) {
    if (argc == 6 && strcmp(argv[1], "draw") == 0)
        run_trial(argv[2], argv[3], strtol(argv[4], NULL, 10), strtol(argv[5], NULL, 10));
    else if (argc == 3 && strcmp(argv[1], "repack") == 0)
        repack(argv[2]);
    else
        errx(EXIT_FAILURE, "usage: peer draw MODEL OUT.png SIZE RUNS, or peer repack IN.png");
    return EXIT_SUCCESS;
}
