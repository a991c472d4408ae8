/* glTF 2.0, as JSON or GLB. */
#include <stdio.h>
#include <stdlib.h>

#include "renderer/formats/gltf/container.h"
#include "renderer/formats/gltf/instances.h"
#include "renderer/formats/gltf/materials.h"
#include "renderer/formats/gltf/nodes.h"

static const char *const SUPPORTED_EXTENSIONS[] = {"EXT_mesh_gpu_instancing",
                                                   "EXT_meshopt_compression",
                                                   "EXT_texture_webp",
                                                   "KHR_draco_mesh_compression",
                                                   "KHR_materials_emissive_strength",
                                                   "KHR_materials_pbrSpecularGlossiness",
                                                   "KHR_materials_transmission",
                                                   "KHR_materials_unlit",
                                                   "KHR_materials_variants",
                                                   "KHR_materials_volume",
                                                   "KHR_mesh_quantization",
                                                   "KHR_meshopt_compression",
                                                   "KHR_node_visibility",
                                                   "KHR_texture_transform"};

/* Extensions are named after what they extend. With one of these words, geometry is not touched. */
static const char *const HARMLESS_WORDS[] = {
    "_animation", "_audio",         "_hoverability", "_interactivity", "_light", "_material",
    "_physics",   "_selectability", "_technique",    "_texture",       "_xmp"};

static double version_of(const json_t *root, const json_t *asset) {
    const json_t *version = json_object_get(asset, "version");
    if (json_is_string(version))
        return strtod(json_string_value(version), NULL);
    if (version)
        return json_number_value(version);
    /* glTF 1 need not state its version, and kept its meshes in an object. */
    return json_is_object(json_object_get(root, "meshes")) ? 1 : 2;
}

static bool check_version(Gltf *gltf) {
    if (!gltf_require(gltf, gltf->root, "asset"))
        return false;
    double number = version_of(gltf->root, gltf_object(gltf, gltf->root, "asset"));
    if (number >= 2 && number < 3)
        return gltf_is_sound(gltf);
    char text[32];
    snprintf(text, sizeof text, "%g", number);
    return gltf_refuse_version(gltf, text);
}

static bool check_required_extension(Gltf *gltf, const char *name) {
    for (size_t i = 0; i < COUNT_OF(SUPPORTED_EXTENSIONS); i++)
        if (strcmp(name, SUPPORTED_EXTENSIONS[i]) == 0)
            return true;
    for (size_t i = 0; i < COUNT_OF(HARMLESS_WORDS); i++) {
        if (strstr(name, HARMLESS_WORDS[i])) {
            add_warning(gltf->context, "unsupported_extension",
                        "The model requires the glTF extension %.100s, which is not supported. Its "
                        "shape is right, but it may look different.",
                        name);
            return true;
        }
    }
    return fail_at(gltf->context, ERROR_UNSUPPORTED,
                   ((Place){.file = gltf->source->file.name, .pointer = "/extensionsRequired"}),
                   "The model's geometry may depend on the glTF extension %.100s, which is not "
                   "supported. Export it without that extension.",
                   name);
}

static bool check_extensions(Gltf *gltf) {
    const json_t *names = gltf_array(gltf, gltf->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return gltf_malformed(gltf, names, "item %zu must be a string", i);
        if (!check_required_extension(gltf, name))
            return false;
    }
    return true;
}

/* NAN unless it is above 0 and below `limit`. A bad camera must not fail a picture without it. */
static double camera_number(const json_t *lens, const char *key, double limit) {
    double number = fabs(json_number_value(json_object_get(lens, key)));
    return number > 0 && number < limit ? number : NAN;
}

static FileCamera read_camera(Gltf *gltf, const json_t *json) {
    enum { FALLBACK_FOV = 45 };
    const json_t *orthographic = json_object_get(json, "orthographic");
    const json_t *lens = orthographic ? orthographic : json_object_get(json, "perspective");
    double fov = camera_number(lens, "yfov", M_PI) / radians_from_degrees(1);
    return (FileCamera){.name = gltf_name(gltf, json),
                        .world_from_eye = MAT4_IDENTITY,
                        .is_orthographic = orthographic != NULL,
                        .fov = isnan(fov) ? FALLBACK_FOV : fov,
                        .ortho_height = 2 * camera_number(lens, "ymag", INFINITY),
                        .near = camera_number(lens, "znear", INFINITY),
                        .far = camera_number(lens, "zfar", INFINITY)};
}

/* A camera keeps its index in the file, at the first node that holds it. Further nodes follow. */
static bool add_cameras(Gltf *gltf, Model *model) {
    const Table *cameras = &gltf->tables[TABLE_CAMERAS], *nodes = &gltf->tables[TABLE_NODES];
    for (size_t i = 0; i < cameras->count; i++)
        if (!array_push(gltf->context, &model->cameras, read_camera(gltf, cameras->items[i].json)))
            return false;
    for (size_t i = 0; i < nodes->count; i++) {
        Node *node = nodes->items[i].loaded;
        Item *item = gltf_item(gltf, TABLE_CAMERAS, node->json, "camera");
        if (!item)
            continue;
        FileCamera camera = model->cameras.items[item->index];
        camera.world_from_eye = node->world_from_node;
        if (!camera.name || item->loaded)
            camera.name = node->name;
        if (!item->loaded)
            model->cameras.items[item->index] = camera;
        else if (!array_push(gltf->context, &model->cameras, camera))
            return false;
        item->loaded = node;
    }
    return gltf_is_sound(gltf);
}

static bool read_gltf(Context *context, const Source *source, Model *model) {
    Gltf gltf = {.context = context, .source = source};
    model->unit = "meter";
    bool succeeded = gltf_parse(&gltf) && check_version(&gltf) && check_extensions(&gltf) &&
                     gltf_list_tables(&gltf) && gltf_choose_variant(&gltf) &&
                     gltf_load_nodes(&gltf) && gltf_add_instances(&gltf, model) &&
                     add_cameras(&gltf, model);
    json_decref(gltf.root);
    context->bytes_in_use -= MIN(context->bytes_in_use, gltf.scratch.bytes); /* the job goes on */
    memory_release(&gltf.scratch);
    return succeeded;
}

const Format GLTF_FORMAT = {"gltf", "gltf glb vrm", gltf_detect, read_gltf};
