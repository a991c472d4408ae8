/* Which formats go to Assimp, how each is recognised, and where it keeps its unit and up axis. */
#include "renderer/base/little_endian.h"
#include "renderer/base/text.h"
#include "renderer/formats/assimp/assimp.h"
#include "renderer/formats/assimp/import.h"
#include "renderer/formats/common/units.h"
#include "renderer/formats/xml/xml.h"

enum { HEAD_SIZE = 4096 };

static bool head_has(Bytes bytes, const char *words) {
    return bytes.size && memmem(bytes.data, MIN(bytes.size, HEAD_SIZE), words, strlen(words));
}

/* Its first chunk spans the file. */
static bool is_3ds(Bytes bytes) {
    return bytes.size > 6 && bytes_start_with(bytes, "MM") &&
           little_endian(bytes.data + 2, 4) == bytes.size;
}

#define STARTS(signature) bytes_start_with(bytes, signature)
#define HAS(words) head_has(bytes, words)

/* Name, extensions, and the test of the content. Assimp is given the first extension. */
#define DETECTED_FORMATS(X)                                                                        \
    X(fbx, "fbx", STARTS("Kaydara FBX Binary") || HAS("FBXHeaderExtension:"))                      \
    X(collada, "dae", xml_opens_with(bytes, "<COLLADA"))                                           \
    X(3ds, "3ds prj", is_3ds(bytes))                                                               \
    X(x3d, "x3d", xml_opens_with(bytes, "<X3D"))                                                   \
    X(dxf, "dxf", HAS("\nSECTION") && (HAS("\nHEADER") || HAS("\nENTITIES") || HAS("\nTABLES")))   \
    X(ifc, "ifc", STARTS("ISO-10303-21") && HAS("'IFC2X"))                                         \
    X(directx, "x", STARTS("xof 0"))                                                               \
    X(lightwave, "lwo lxo", STARTS("FORM") && (HAS("LWO2") || HAS("LWOB") || HAS("LXOB")))         \
    X(ac3d, "ac acc ac3d", STARTS("AC3D"))                                                         \
    X(ase, "ase ask", STARTS("*3DSMAX_ASCIIEXPORT"))                                               \
    X(b3d, "b3d", STARTS("BB3D"))                                                                  \
    X(cob, "cob scn", STARTS("Caligari "))                                                         \
    X(iqm, "iqm", STARTS("INTERQUAKEMODEL"))                                                       \
    X(md2, "md2", STARTS("IDP2"))                                                                  \
    X(md3, "md3", STARTS("IDP3"))                                                                  \
    X(md5, "md5mesh", STARTS("MD5Version") && HAS("numMeshes"))                                    \
    X(mdc, "mdc", STARTS("IDPC"))                                                                  \
    X(mdl, "mdl", STARTS("IDPO") || STARTS("IDST") || STARTS("MDL5") || STARTS("MDL7"))            \
    X(ms3d, "ms3d", STARTS("MS3D000000"))                                                          \
    X(nendo, "ndo", STARTS("nendo 1."))                                                            \
    X(pmx, "pmx", STARTS("PMX "))                                                                  \
    X(quick3d, "q3o q3s", STARTS("quick3D"))                                                       \
    X(silo, "sib", STARTS("SIBh"))                                                                 \
    X(hmp, "hmp", STARTS("HMP5") || STARTS("HMP7"))

#define X(name, extensions, test)                                                                  \
    static bool detect_##name(Bytes bytes) {                                                       \
        return test;                                                                               \
    }
DETECTED_FORMATS(X)
#undef X

static double metadata_or(const struct aiMetadata *metadata, const char *key, double fallback) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &metadata->mValues[i];
        if (strcmp(metadata->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return fallback;
}

static void read_fbx_axes(const struct aiMetadata *metadata, Model *model) {
    double axis = metadata_or(metadata, "UpAxis", 1);
    Vec3 up = {axis == 0, axis == 1, axis == 2};
    model->up = metadata_or(metadata, "UpAxisSign", 1) < 0 ? vec3_sub((Vec3){0}, up) : up;
    model->unit = unit_by_length(metadata_or(metadata, "UnitScaleFactor", 1) / 100);
}

static bool format_is_among(const Import *import, const char *names) {
    return word_is_among(bytes_of_string(import->format), names);
}

/* Assimp leaves these standing on z, and does not say so. OpenGEX may choose y in its metrics. */
static bool stays_z_up(const Import *import) {
    return format_is_among(import, "quick3d smd") ||
           (format_is_among(import, "opengex") && !head_has(import->source->file.bytes, "\"y\""));
}

/* Sets the unit and the up axis, and gives the root's matrix. Where Assimp uses that only to turn
 * the model into metres with y up, it is read and then dropped, so that coordinates stay the file's
 * own. */
static Mat4 read_axes(const Import *import, Model *model) {
    Mat4 root = mat4_from_assimp(&import->scene->mRootNode->mTransformation);
    Vec3 scaled_up = vec4_xyz(mat4_row(&root, 1));
    if (format_is_among(import, "fbx")) {
        read_fbx_axes(import->scene->mMetaData, model);
    } else if (format_is_among(import, "collada")) {
        model->up = vec3_normalize(scaled_up);
        model->unit = unit_by_length(vec3_length(scaled_up));
    } else if (format_is_among(import, "3ds cob dxf hmp mdl")) {
        model->up = (Vec3){0, 0, 1};
    } else {
        model->up = stays_z_up(import) ? (Vec3){0, 0, 1} : (Vec3){0, 1, 0};
        return root;
    }
    return MAT4_IDENTITY;
}

static Bytes first_extension(const char *format_name) {
    const Format *format = ASSIMP_FORMATS;
    while (strcmp(format->name, format_name) != 0)
        format++;
    return (Bytes){(const uint8_t *)format->extensions, strcspn(format->extensions, " ")};
}

static bool read_with_assimp(Context *context, const Source *source, Model *model) {
    Import import = {.context = context,
                     .library = assimp_use(context, model->format),
                     .source = source,
                     .format = model->format};
    if (!import.library)
        return false;
    /* A failure in one of Assimp's calls back to us shows only in the context. */
    bool is_read = assimp_import_scene(&import, first_extension(model->format)) &&
                   context->error.code == ERROR_NONE && assimp_convert_materials(&import) &&
                   assimp_convert_nodes(&import, read_axes(&import, model), model);
    import.library->aiReleaseImport(import.scene);
    return is_read;
}

#define X(name, extensions, test) {#name, extensions, detect_##name, read_with_assimp},
const Format ASSIMP_FORMATS[] = {
    {"nff", "nff enff", NULL, read_with_assimp}, {"opengex", "ogex", NULL, read_with_assimp},
    {"smd", "smd", NULL, read_with_assimp},      {"xgl", "xgl", NULL, read_with_assimp},
    {"zgl", "zgl", NULL, read_with_assimp},      DETECTED_FORMATS(X)};
#undef X

const size_t ASSIMP_FORMAT_COUNT = COUNT_OF(ASSIMP_FORMATS);
