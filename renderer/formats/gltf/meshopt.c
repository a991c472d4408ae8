/* The table of modes, and the filters that follow the attribute mode. */
#include "renderer/formats/gltf/meshopt.h"

#include <math.h>

/* The octahedral, quaternion and colour filters change four integers of `bits` each in place. */
typedef void QuadFilter(int32_t quad[4], int bits);

static int32_t rounded(float value) {
    return (int32_t)(value + copysignf(0.5F, value));
}

static void filter_octahedral(int32_t quad[4], int bits) {
    float x = quad[0], y = quad[1], z = quad[2] - fabsf(x) - fabsf(y);
    float fold = MIN(z, 0);
    x -= copysignf(fold, x);
    y -= copysignf(fold, y);
    float scale = ((1 << (bits - 1)) - 1) / MAX(sqrtf(x * x + y * y + z * z), 0.5F);
    quad[0] = rounded(x * scale), quad[1] = rounded(y * scale), quad[2] = rounded(z * scale);
}

static void filter_quaternion(int32_t quad[4], int bits) {
    (void)bits;
    float scale = (float)M_SQRT1_2 / (quad[3] | 3);
    float x = quad[0] * scale, y = quad[1] * scale, z = quad[2] * scale;
    float parts[4] = {sqrtf(MAX(0, 1 - x * x - y * y - z * z)), x, y, z};
    for (int i = 0, largest = quad[3] & 3; i < 4; i++)
        quad[(largest + i) & 3] = rounded(parts[i] * INT16_MAX);
}

static void filter_color(int32_t quad[4], int bits) {
    int32_t full = (1 << bits) - 1, luma = quad[0] & full, orange = quad[1], green = quad[2];
    /* The highest bit of alpha marks how many bits are in use. */
    int32_t range = (int32_t)(UINT32_MAX >> __builtin_clz((quad[3] & full) | 2));
    int32_t alpha = quad[3] & range >> 1;
    int32_t rgba[4] = {luma + orange - green, luma + green, luma - orange - green,
                       alpha << 1 | (alpha & 1)};
    for (int i = 0; i < 4; i++)
        quad[i] = rounded(MIN(MAX(rgba[i], 0), range) * ((float)full / range));
}

static void filter_quads(const MeshoptStream *stream, uint8_t *bytes, QuadFilter *filter) {
    bool is_wide = stream->stride == 8;
    for (size_t i = 0; i < stream->count; i++, bytes += stream->stride) {
        int32_t quad[4];
        for (int k = 0; k < 4; k++)
            quad[k] = is_wide ? ((int16_t *)bytes)[k] : (int16_t)((bytes[k] ^ 0x80) - 0x80);
        filter(quad, is_wide ? 16 : 8);
        for (int k = 0; k < 4; k++)
            if (is_wide)
                ((int16_t *)bytes)[k] = (int16_t)quad[k];
            else
                bytes[k] = quad[k];
    }
}

static void filter_exponential(uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word;
        memcpy(&word, bytes + at, 4);
        uint32_t power_bits = (uint32_t)(((int32_t)word >> 24) + 127) << 23;
        float value;
        memcpy(&value, &power_bits, 4);
        value *= (float)((int32_t)(word << 8) >> 8);
        memcpy(bytes + at, &value, 4);
    }
}

static QuadFilter *find_quad_filter(const MeshoptStream *stream) {
    if (stream->stride == 8 && strcmp(stream->filter, "QUATERNION") == 0)
        return filter_quaternion;
    if (stream->stride > 8)
        return NULL;
    return strcmp(stream->filter, "OCTAHEDRAL") == 0 ? filter_octahedral
           : strcmp(stream->filter, "COLOR") == 0    ? filter_color
                                                     : NULL;
}

bool meshopt_is_plausible(const MeshoptStream *stream) {
    enum { GREATEST_RATIO = 1024 }; /* a control byte can stand for 256 elements of four bytes */
    size_t stride = stream->stride, count = stream->count, size = stream->encoded.size;
    bool is_unfiltered = strcmp(stream->filter, "NONE") == 0;
    if (strcmp(stream->mode, "ATTRIBUTES") == 0)
        return stride > 0 && stride % 4 == 0 && stride <= 256 &&
               count * stride / GREATEST_RATIO < size &&
               (is_unfiltered || strcmp(stream->filter, "EXPONENTIAL") == 0 ||
                find_quad_filter(stream));
    if (!is_unfiltered || (stride != 2 && stride != 4))
        return false;
    if (strcmp(stream->mode, "TRIANGLES") == 0)
        return count % 3 == 0 && count / 3 < size;
    return strcmp(stream->mode, "INDICES") == 0 && count < size;
}

bool meshopt_decode(const MeshoptStream *stream, uint8_t *decoded) {
    if (strcmp(stream->mode, "TRIANGLES") == 0)
        return meshopt_decode_triangles(stream, decoded);
    if (strcmp(stream->mode, "INDICES") == 0)
        return meshopt_decode_indices(stream, decoded);
    if (!meshopt_decode_attributes(stream, decoded))
        return false;
    QuadFilter *filter = find_quad_filter(stream);
    if (filter)
        filter_quads(stream, decoded, filter);
    else if (strcmp(stream->filter, "EXPONENTIAL") == 0)
        filter_exponential(decoded, stream->count * stream->stride);
    return true;
}
