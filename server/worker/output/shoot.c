#include "server/worker/output/shoot.h"

#include "server/worker/stopwatch.h"

const FileKind IMAGE_KINDS[] = {[IMAGE_PNG] = {"png", "image/png"},
                                [IMAGE_JPEG] = {"jpg", "image/jpeg"},
                                [IMAGE_WEBP] = {"webp", "image/webp"}};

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

static bool find_depth_range(Shoot *shoot) {
    DepthRange *range = &shoot->depth_range;
    *range = depth_range_of(shoot->cameras, shoot->options->views.count);
    return (isfinite(range->far - range->near) && range->far > range->near) ||
           fail(shoot->context, ERROR_BAD_OPTION,
                "A depth picture spans the near and far planes, and this camera's are not "
                "finite. Give it a far plane.");
}

bool shoot_prepare(Context *context, const Model *model, const Options *options, Shoot *shoot) {
    Stopwatch stopwatch = stopwatch_start();
    *shoot = (Shoot){context, options, .cameras = fit_cameras(context, model, options)};
    if (!shoot->cameras || (options->draw.passes & PASS_DEPTH && !find_depth_range(shoot)))
        return false;
    shoot->stage = stage_prepare(context, model, &options->draw);
    shoot->draw_ms = stopwatch_lap(&stopwatch);
    return shoot->stage != NULL;
}

bool shoot_draw(Shoot *shoot, size_t view) {
    Stopwatch stopwatch = stopwatch_start();
    picture_free(shoot->context, &shoot->picture);
    shoot->picture = (Picture){0};
    bool is_drawn =
        stage_draw(shoot->context, shoot->stage, &shoot->cameras[view], &shoot->picture);
    shoot->draw_ms += stopwatch_lap(&stopwatch);
    return is_drawn;
}

Raster shoot_raster(Shoot *shoot, Pass pass) {
    return pass_raster(&shoot->picture, pass, shoot->options, &shoot->depth_range);
}

bool shoot_encode(const Shoot *shoot, Raster raster, ImageFormat format, Sink *out) {
    if (format == IMAGE_PNG)
        return encode_png(shoot->context, &raster, out);
    return (format == IMAGE_JPEG ? encode_jpeg : encode_webp)(shoot->context, &raster,
                                                              shoot->options->quality, out);
}
