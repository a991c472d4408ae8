/* Assimp's materials and textures as ours. */
#include <stdlib.h>
#include <strings.h>

#include "renderer/base/pointer_map.h"
#include "renderer/formats/assimp/import.h"
#include "renderer/formats/common/texture_files.h"
#include "renderer/image/raw_texture.h"

typedef struct {
    const Import *import;
    const struct aiMaterial *original;
    bool is_named[MAP_COUNT]; /* by that material, though the image may be missing */
    PointerMap embedded_textures;
    TextureFiles texture_files;
} Converter;

/* The first kind that a material has fills the map. */
static const struct {
    enum aiTextureType type;
    MapKind kind;
} TEXTURE_KINDS[] = {
    {aiTextureType_BASE_COLOR, MAP_COLOR},  {aiTextureType_DIFFUSE, MAP_COLOR},
    {aiTextureType_EMISSIVE, MAP_EMISSION}, {aiTextureType_EMISSION_COLOR, MAP_EMISSION},
    {aiTextureType_NORMALS, MAP_NORMAL},    {aiTextureType_NORMAL_CAMERA, MAP_NORMAL},
    {aiTextureType_OPACITY, MAP_OPACITY},   {aiTextureType_AMBIENT_OCCLUSION, MAP_OCCLUSION},
};

/* A material cites one as "*3", or by the name that the image had as a file. */
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *path) {
    if (path[0] == '*') {
        unsigned long index = strtoul(path + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    const struct aiTexture *namesake = NULL;
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const char *name = scene->mTextures[i]->mFilename.data;
        if (strcmp(name, path) == 0)
            return scene->mTextures[i];
        if (strcasecmp(path_base_name(name), path_base_name(path)) == 0)
            namesake = scene->mTextures[i];
    }
    return namesake;
}

/* One with no height is an image file, and any other is raw texels. */
static bool open_embedded(Context *context, const char *name, const struct aiTexture *embedded,
                          Texture **texture) {
    if (embedded->mHeight) {
        uint8_t *texels;
        if (!raw_texture_create(context, name, embedded->mWidth, embedded->mHeight, &texels,
                                texture))
            return false;
        memcpy(texels, embedded->pcData,
               sizeof(struct aiTexel) * embedded->mWidth * embedded->mHeight);
        return true;
    }
    uint8_t *copy = NEW(context, uint8_t, embedded->mWidth);
    if (copy && embedded->mWidth)
        memcpy(copy, embedded->pcData, embedded->mWidth);
    return copy && texture_open(context, name, (Bytes){copy, embedded->mWidth}, texture);
}

static bool open_texture(Converter *converter, const char *path, Texture **texture) {
    Context *context = converter->import->context;
    const Source *source = converter->import->source;
    const struct aiTexture *embedded = find_embedded(converter->import->scene, path);
    if (!embedded) {
        /* X3D gives a list of names to try, which Assimp leaves with the quotes between them. */
        Bytes first_name = {(const uint8_t *)path, strcspn(path, "\"")};
        return texture_files_open(context, &converter->texture_files, source->files,
                                  source->file.name, first_name, texture);
    }
    PointerMap *opened = &converter->embedded_textures;
    if ((*texture = pointer_map_get(opened, embedded, NULL)))
        return true;
    const char *name = memory_string(context, bytes_of_string(path));
    return name && open_embedded(context, name, embedded, texture) &&
           (!*texture || pointer_map_put(context, opened, embedded, NULL, *texture));
}

static Wrap wrap_from_assimp(enum aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Mirror)
        return WRAP_MIRROR;
    return mode == aiTextureMapMode_Wrap ? WRAP_REPEAT : WRAP_CLAMP;
}

static bool convert_map(Converter *converter, enum aiTextureType type, MapKind kind,
                        Material *material) {
    TextureMap *map = &material->maps[kind];
    struct aiString path = {0};
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (map->texture ||
        converter->import->library->aiGetMaterialTexture(converter->original, type, 0, &path, NULL,
                                                         &uv_set, NULL, NULL, modes,
                                                         NULL) != aiReturn_SUCCESS ||
        !path.length || strcmp(path.data, "$texture_dummy.bmp") == 0) /* Assimp's, for none */
        return true;
    converter->is_named[kind] = true;
    *map = (TextureMap){.uv_set = uv_set == 1,
                        .wrap_u = wrap_from_assimp(modes[0]),
                        .wrap_v = wrap_from_assimp(modes[1])};
    return open_texture(converter, path.data, &map->texture);
}

/* `key`, `type` and `index` are what one of Assimp's AI_MATKEY macros stands for. */
static float number_or(const Converter *converter, const char *key, unsigned type, unsigned index,
                       float fallback) {
    float value;
    bool is_given = converter->import->library->aiGetMaterialFloatArray(
                        converter->original, key, type, index, &value, NULL) == aiReturn_SUCCESS;
    return is_given && value >= 0 && isfinite(value) ? value : fallback;
}

static Color color_or(const Converter *converter, const char *key, unsigned type, unsigned index,
                      Color fallback) {
    struct aiColor4D value;
    bool is_given = converter->import->library->aiGetMaterialColor(
                        converter->original, key, type, index, &value) == aiReturn_SUCCESS;
    return is_given && isfinite(value.r + value.g + value.b)
               ? color_from_srgb(value.r, value.g, value.b, 1)
               : fallback;
}

static bool is_made_up(const Converter *converter) {
    struct aiString name = {0};
    converter->import->library->aiGetMaterialString(converter->original, AI_MATKEY_NAME, &name);
    return strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 ||
           strcmp(name.data, "%%%DEFAULT") == 0; /* its 3DS reader's */
}

static Material material_from_factors(const Converter *converter) {
    Color color = color_or(converter, AI_MATKEY_COLOR_DIFFUSE, NEUTRAL_COLOR);
    /* Exporters disagree on which end of the scale is opaque, but none means to hide a surface. */
    float opacity = number_or(converter, AI_MATKEY_OPACITY, 1);
    color.a = opacity > 0 ? fminf(opacity, 1) : 1;
    Material material = material_default(color);
    material.emission = color_or(converter, AI_MATKEY_COLOR_EMISSIVE, COLOR_BLACK);
    material.metallic = fminf(number_or(converter, AI_MATKEY_METALLIC_FACTOR, 0), 1);
    float shininess = number_or(converter, AI_MATKEY_SHININESS, 0);
    if (shininess > 0)
        material.roughness = powf(2 / (shininess + 2), 0.25F);
    return material;
}

/* In these formats a texture stands in for the factor, and does not multiply it. */
static void let_maps_replace_factors(Material *material) {
    TextureMap *opacity = &material->maps[MAP_OPACITY];
    const Texture *color_texture = material->maps[MAP_COLOR].texture;
    if (color_texture)
        material->color = (Color){1, 1, 1, material->color.a};
    if (material->maps[MAP_EMISSION].texture)
        material->emission = COLOR_WHITE;
    if (opacity->texture)
        material->alpha_mode = ALPHA_BLEND;
    if (opacity->texture == color_texture)
        opacity->texture = NULL; /* the colour map's own alpha is meant */
}

/* Beside a map, a factor is often a stand-in that was never meant to be seen. */
static void forget_factors_of_missing_maps(const Converter *converter, Material *material) {
    Color color = material->color;
    if (converter->is_named[MAP_COLOR] && color.r == color.g && color.g == color.b)
        material->color = (Color){NEUTRAL_COLOR.r, NEUTRAL_COLOR.g, NEUTRAL_COLOR.b, color.a};
    if (converter->is_named[MAP_EMISSION])
        material->emission = COLOR_BLACK;
}

/* The older formats were drawn by hardware whose texture multiplied all light, emitted or not. */
static void let_color_map_tint_emission(const Converter *converter, Material *material) {
    const char *format = converter->import->format;
    Color emission = material->emission;
    if (!converter->is_named[MAP_EMISSION] && emission.r + emission.g + emission.b > 0 &&
        strcmp(format, "fbx") != 0 && strcmp(format, "collada") != 0)
        material->maps[MAP_EMISSION] = material->maps[MAP_COLOR];
}

static bool convert_material(Converter *converter, const Material **result) {
    Material *material = NEW(converter->import->context, Material, 1);
    if (!material)
        return false;
    *material = material_from_factors(converter);
    memset(converter->is_named, 0, sizeof converter->is_named);
    for (size_t i = 0; i < COUNT_OF(TEXTURE_KINDS); i++)
        if (!convert_map(converter, TEXTURE_KINDS[i].type, TEXTURE_KINDS[i].kind, material))
            return false;
    forget_factors_of_missing_maps(converter, material);
    let_maps_replace_factors(material);
    let_color_map_tint_emission(converter, material);
    *result = is_made_up(converter) && !material->maps[MAP_COLOR].texture ? NULL : material;
    return true;
}

bool assimp_convert_materials(Import *import) {
    Converter converter = {.import = import};
    import->materials = NEW(import->context, const Material *, import->scene->mNumMaterials);
    if (!import->materials)
        return false;
    for (unsigned i = 0; i < import->scene->mNumMaterials; i++) {
        converter.original = import->scene->mMaterials[i];
        if (!convert_material(&converter, &import->materials[i]))
            return false;
    }
    return true;
}
