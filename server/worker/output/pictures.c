#include "server/worker/output/pictures.h"

#include <inttypes.h>

#include "protocol/options/color.h"
#include "server/worker/output/views_zip.h"
#include "server/worker/stopwatch.h"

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

static FileKind kind_of(const Options *options) {
    return options->layout == LAYOUT_ZIP ? (FileKind){"zip", "application/zip"}
                                         : IMAGE_KINDS[options->format];
}

const char *pictures_ending(const Options *options) {
    return kind_of(options).ending;
}

static bool write_single(Shoot *shoot, Sink *out) {
    const Options *options = shoot->options;
    return shoot_draw(shoot, 0) &&
           shoot_encode(shoot, shoot_raster(shoot, options->draw.passes), options->format, out);
}

static bool write_animation(Shoot *shoot, Sink *out) {
    const Options *options = shoot->options;
    Animation animation = {options->views.count, .frame_rate = options->frame_rate};
    for (size_t view = 0; view < options->views.count; view++) {
        if (!shoot_draw(shoot, view))
            return false;
        Raster frame = shoot_raster(shoot, options->draw.passes);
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
        if (!shoot_draw(shoot, view))
            return false;
        raster = shoot_raster(shoot, options->draw.passes);
        uint8_t *cell = pixels + (view / columns * height * columns + view % columns) * cell_stride;
        for (size_t y = 0; y < height; y++)
            memcpy(cell + y * columns * cell_stride,
                   (const uint8_t *)raster.pixels + y * cell_stride, cell_stride);
    }
    raster.width *= columns;
    raster.height *= rows;
    raster.pixels = pixels;
    return shoot_encode(shoot, raster, options->format, out);
}

bool pictures_write(Context *context, const Model *model, const Options *options, Sink *out,
                    Outcome *outcome) {
    static bool (*const WRITERS[])(Shoot *, Sink *) = {[LAYOUT_AUTO] = write_single,
                                                       [LAYOUT_ZIP] = views_zip_write,
                                                       [LAYOUT_SHEET] = write_sheet,
                                                       [LAYOUT_ANIMATION] = write_animation};
    Stopwatch stopwatch = stopwatch_start();
    Shoot shoot;
    if (!shoot_prepare(context, model, options, &shoot) || !WRITERS[options->layout](&shoot, out))
        return false;
    outcome->content_type = kind_of(options).content_type;
    outcome->draw_ms = shoot.draw_ms;
    outcome->encode_ms = stopwatch_lap(&stopwatch) - shoot.draw_ms;
    if (options->draw.passes & PASS_DEPTH) {
        outcome->depth_near = shoot.depth_range.near;
        outcome->depth_far = shoot.depth_range.far;
    }
    return true;
}
