#include "server/worker/output/pictures.h"

#include <inttypes.h>
#include <stdio.h>

#include "protocol/color.h"
#include "server/worker/output/json_write.h"
#include "server/worker/output/passes.h"
#include "server/worker/output/view_json.h"
#include "server/worker/output/zip_writer.h"
#include "server/worker/stopwatch.h"

static const struct {
    const char *extension, *content_type;
} FILE_KINDS[] = {[IMAGE_PNG] = {"png", "image/png"},
                  [IMAGE_JPEG] = {"jpg", "image/jpeg"},
                  [IMAGE_WEBP] = {"webp", "image/webp"}};

typedef struct {
    Context *context;
    const Options *options;
    Stage *stage;
    Camera *cameras;
    DepthRange depth_range;
    Picture picture; /* the view drawn last */
    double draw_ms;
} Shoot;

static bool settle_sheet(Context *context, Options *options) {
    uint64_t count = options->views.count, limit = context->limits.picture_side;
    uint64_t columns = options->columns ? options->columns : (uint64_t)ceil(sqrt((double)count));
    options->columns = columns = MIN(columns, count);
    uint64_t rows = howmany(count, columns);
    if (columns * options->draw.width <= limit && rows * options->draw.height <= limit)
        return true;
    return fail(context, ERROR_BAD_OPTION,
                "A sheet of %" PRIu64 " by %" PRIu64 " views is past the limit of %" PRIu64
                " pixels a side. Ask for a size of %" PRIu64 " or less, or for layout=zip.",
                columns, rows, limit, limit / MAX(columns, rows));
}

/* Blended in sRGB, as a browser would show the PNG on a white page. */
static Color over_white(Color color) {
    return color_from_srgb(1 + color.a * (srgb_from_linear(color.r) - 1),
                           1 + color.a * (srgb_from_linear(color.g) - 1),
                           1 + color.a * (srgb_from_linear(color.b) - 1), 1);
}

bool pictures_settle_options(Context *context, Options *options) {
    unsigned passes = options->draw.passes;
    bool has_several_passes = passes & (passes - 1);
    if (options->layout == LAYOUT_AUTO &&
        (has_several_passes || options->views.count > 1 || options->views.cameras))
        options->layout = LAYOUT_ZIP;
    if (has_several_passes && options->layout != LAYOUT_ZIP)
        return fail(context, ERROR_BAD_OPTION,
                    "A sheet or an animation shows one pass. Ask for one, or for layout=zip.");
    if (options->format != IMAGE_PNG && !(passes & PASS_COLOR))
        return fail(context, ERROR_BAD_OPTION,
                    "The depth, normal and id passes are exact, so they come as PNG. Ask for that "
                    "format.");
    if (options->format != IMAGE_PNG && options->layout == LAYOUT_ANIMATION)
        return fail(context, ERROR_BAD_OPTION,
                    "An animation is always a PNG. Ask for that format, or for another layout.");
    if (options->format == IMAGE_JPEG && options->draw.background.a < 1)
        options->draw.background = over_white(options->draw.background);
    return options->layout != LAYOUT_SHEET || settle_sheet(context, options);
}

const char *pictures_ending(const Options *options) {
    return options->layout == LAYOUT_ZIP ? "zip" : FILE_KINDS[options->format].extension;
}

static Camera *fit_cameras(Context *context, const Model *model, const Options *options) {
    Framing framing = framing_of(&options->draw);
    Camera *cameras = NEW(context, Camera, options->views.count);
    if (!cameras)
        return NULL;
    if (!options->views.cameras)
        return camera_fit(context, model, &options->camera, framing, options->views.count, cameras)
                   ? cameras
                   : NULL;
    for (size_t view = 0; view < options->views.count; view++) {
        Options own = *options;
        if (!options_apply_view(context, &own, view) ||
            !camera_fit(context, model, &own.camera, framing, 1, &cameras[view]))
            return NULL;
    }
    return cameras;
}

static bool draw_view(Shoot *shoot, size_t view) {
    Stopwatch stopwatch = stopwatch_start();
    picture_free(shoot->context, &shoot->picture);
    shoot->picture = (Picture){0};
    bool is_drawn =
        stage_draw(shoot->context, shoot->stage, &shoot->cameras[view], &shoot->picture);
    shoot->draw_ms += stopwatch_lap(&stopwatch);
    return is_drawn;
}

static Raster raster_of(Shoot *shoot, Pass pass) {
    return pass_raster(&shoot->picture, pass, shoot->options, &shoot->depth_range);
}

static bool encode(Shoot *shoot, Raster raster, ImageFormat format, Sink *out) {
    if (format == IMAGE_PNG)
        return encode_png(shoot->context, &raster, out);
    return (format == IMAGE_JPEG ? encode_jpeg : encode_webp)(shoot->context, &raster,
                                                              shoot->options->quality, out);
}

static bool write_single(Shoot *shoot, Sink *out) {
    const Options *options = shoot->options;
    return draw_view(shoot, 0) &&
           encode(shoot, raster_of(shoot, options->draw.passes), options->format, out);
}

static bool write_animation(Shoot *shoot, Sink *out) {
    const Options *options = shoot->options;
    Animation animation = {options->views.count, .frame_rate = options->frame_rate};
    for (size_t view = 0; view < options->views.count; view++) {
        if (!draw_view(shoot, view))
            return false;
        Raster frame = raster_of(shoot, options->draw.passes);
        if (!encode_animation_frame(shoot->context, &animation, &frame, out))
            return false;
    }
    return true;
}

/* Cells past the last view show the background. */
static void fill_with_background(const Options *options, uint32_t *pixels, size_t count) {
    uint32_t pixel = options->draw.background.a > 0 ? color_to_pixel(options->draw.background) : 0;
    for (size_t i = 0; pixel && i < count; i++)
        pixels[i] = pixel;
}

static bool write_sheet(Shoot *shoot, Sink *out) {
    const Options *options = shoot->options;
    size_t columns = options->columns, rows = howmany(options->views.count, columns);
    size_t width = options->draw.width, height = options->draw.height;
    size_t cell_stride = width * (options->draw.passes == PASS_DEPTH ? 2 : 4);
    uint8_t *pixels = memory_zeroed(shoot->context, rows * height, columns * cell_stride);
    if (!pixels)
        return false;
    if (options->draw.passes == PASS_COLOR)
        fill_with_background(options, (uint32_t *)pixels, rows * height * columns * width);
    Raster raster = {0};
    for (size_t view = 0; view < options->views.count; view++) {
        if (!draw_view(shoot, view))
            return false;
        raster = raster_of(shoot, options->draw.passes);
        uint8_t *cell = pixels + (view / columns * height * columns + view % columns) * cell_stride;
        for (size_t y = 0; y < height; y++)
            memcpy(cell + y * columns * cell_stride,
                   (const uint8_t *)raster.pixels + y * cell_stride, cell_stride);
    }
    raster.width *= columns;
    raster.height *= rows;
    raster.pixels = pixels;
    return encode(shoot, raster, options->format, out);
}

typedef struct {
    ZipWriter zip;
    MemorySink member; /* the one being encoded */
} Archive;

/* Moves the encoded member into the ZIP, and lists it in `files`. */
static bool add_member(Context *context, Archive *archive, Pass pass, size_t view,
                       const char *extension, json_t *files) {
    char name[48];
    snprintf(name, sizeof name, "%s_%03zu.%s", pass_name(pass), view, extension);
    Bytes content = memory_sink_bytes(&archive->member);
    archive->member.bytes.count = 0;
    json_object_set_new(files, strcmp(extension, "npy") ? pass_name(pass) : "depth_npy",
                        json_string(name));
    return zip_writer_add(context, &archive->zip, name, content);
}

static bool add_pass(Shoot *shoot, Archive *archive, Pass pass, size_t view, json_t *files) {
    Context *context = shoot->context;
    if (pass == PASS_DEPTH && !(depth_write_npy(context, &shoot->picture, &archive->member.sink) &&
                                add_member(context, archive, pass, view, "npy", files)))
        return false;
    ImageFormat format = pass == PASS_COLOR ? shoot->options->format : IMAGE_PNG;
    return encode(shoot, raster_of(shoot, pass), format, &archive->member.sink) &&
           add_member(context, archive, pass, view, FILE_KINDS[format].extension, files);
}

static bool add_view(Shoot *shoot, Archive *archive, size_t view, json_t *views) {
    const DrawOptions *draw = &shoot->options->draw;
    json_t *described = view_json(&shoot->cameras[view], draw->width, draw->height);
    if (json_array_append_new(views, described) ||
        json_object_set_new(described, "files", json_object()))
        return fail(shoot->context, ERROR_OUT_OF_MEMORY, "There is no memory for views.json.");
    if (!draw_view(shoot, view))
        return false;
    for (unsigned pass = PASS_COLOR; pass <= PASS_ID; pass <<= 1)
        if (draw->passes & pass &&
            !add_pass(shoot, archive, pass, view, json_object_get(described, "files")))
            return false;
    return true;
}

static bool write_zip(Shoot *shoot, Sink *out) {
    Context *context = shoot->context;
    const DrawOptions *draw = &shoot->options->draw;
    Archive archive = {zip_writer(out), memory_sink()};
    json_t *index = json_pack("{sisi}", "width", draw->width, "height", draw->height);
    if (draw->passes & PASS_DEPTH)
        json_object_set_new(index, "depth_range",
                            json_pack("[ff]", shoot->depth_range.near, shoot->depth_range.far));
    json_object_set_new(index, "views", json_array());
    for (size_t view = 0; view < shoot->options->views.count; view++) {
        if (!add_view(shoot, &archive, view, json_object_get(index, "views"))) {
            json_decref(index);
            return false;
        }
    }
    return json_write(context, index, JSON_INDENT(1), &archive.member) &&
           zip_writer_add(context, &archive.zip, "views.json",
                          memory_sink_bytes(&archive.member)) &&
           zip_writer_finish(context, &archive.zip);
}

static bool settle_depth_range(Shoot *shoot, Outcome *outcome) {
    DepthRange *range = &shoot->depth_range;
    *range = depth_range_of(shoot->cameras, shoot->options->views.count);
    if (!isfinite(range->far - range->near) || range->far <= range->near)
        return fail(shoot->context, ERROR_BAD_OPTION,
                    "A depth picture spans the near and far planes, and this camera's are not "
                    "finite. Give it a far plane.");
    outcome->depth_near = range->near;
    outcome->depth_far = range->far;
    return true;
}

bool pictures_write(Context *context, const Model *model, const Options *options, Sink *out,
                    Outcome *outcome) {
    static bool (*const WRITERS[])(Shoot *, Sink *) = {[LAYOUT_AUTO] = write_single,
                                                       [LAYOUT_ZIP] = write_zip,
                                                       [LAYOUT_SHEET] = write_sheet,
                                                       [LAYOUT_ANIMATION] = write_animation};
    Stopwatch stopwatch = stopwatch_start();
    Shoot shoot = {context, options, .cameras = fit_cameras(context, model, options)};
    if (!shoot.cameras ||
        (options->draw.passes & PASS_DEPTH && !settle_depth_range(&shoot, outcome)))
        return false;
    shoot.stage = stage_prepare(context, model, &options->draw);
    double prepare_ms = stopwatch_lap(&stopwatch);
    bool is_done = shoot.stage && WRITERS[options->layout](&shoot, out);
    outcome->content_type = options->layout == LAYOUT_ZIP
                                ? "application/zip"
                                : FILE_KINDS[options->format].content_type;
    outcome->draw_ms = prepare_ms + shoot.draw_ms;
    outcome->encode_ms = stopwatch_lap(&stopwatch) - shoot.draw_ms;
    return is_done;
}
