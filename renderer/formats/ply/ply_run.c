#include "renderer/formats/ply/ply_run.h"

#include "renderer/scene/mesh.h"

static inline void copy_value(void *value, const uint8_t *at, size_t size, bool is_swapped) {
    if (is_swapped)
        for (size_t i = 0; i < size; i++)
            ((uint8_t *)value)[i] = at[size - 1 - i];
    else
        memcpy(value, at, size);
}

static inline void read_values(PlyType type, bool is_swapped, const uint8_t *at, size_t stride,
                               size_t count, double *values, size_t step) {
    switch (type) {
#define X(name, Type, spelling, other_spelling)                                                    \
    case name:                                                                                     \
        for (size_t i = 0; i < count; i++) {                                                       \
            Type value;                                                                            \
            copy_value(&value, at + i * stride, sizeof value, is_swapped);                         \
            values[i * step] = (double)value;                                                      \
        }                                                                                          \
        break;
        PLY_TYPES(X)
#undef X
    default:
        __builtin_unreachable();
    }
}

static inline uint32_t index_from_double(double value) {
    return value >= 0 && value < NO_INDEX && value == (uint32_t)value ? (uint32_t)value : NO_INDEX;
}

/* Shortens the run to the records whose bytes at `offset` are those of the first. */
static void keep_alike(PlyRun *run, size_t offset, size_t size) {
    const uint8_t *first = run->data + offset;
    size_t count = 1;
    if (size == 1)
        while (count < run->count && first[count * run->stride] == *first)
            count++;
    else if (size == sizeof(double))
        while (count < run->count && !memcmp(first + count * run->stride, first, sizeof(double)))
            count++;
    else
        while (count < run->count && !memcmp(first + count * run->stride, first, size))
            count++;
    run->count = count;
}

/* Walks the first record, and gives its size, which is past the bytes if it is not all there. With
 * `compares`, it also ends the run at the first record whose lists are of other lengths. */
static bool walk_record(const PlyElement *element, Bytes bytes, bool compares, PlyRun *run) {
    size_t offset = 0;
    for (size_t i = 0; i < element->properties.count && offset <= bytes.size; i++) {
        PlyProperty property = element->properties.items[i];
        size_t length = 1;
        if (property.is_list) {
            size_t size = PLY_TYPE_SIZES[property.length_type];
            double stated = 0;
            if (size <= bytes.size - offset)
                read_values(property.length_type, run->is_swapped, bytes.data + offset, 0, 1,
                            &stated, 0);
            length = index_from_double(stated);
            if (length == NO_INDEX)
                return false;
            if (compares)
                keep_alike(run, offset, size);
            offset += size;
        }
        run->columns[property.role] = (PlyColumn){offset, length, property.type};
        offset += length * PLY_TYPE_SIZES[property.type];
    }
    run->stride = offset;
    return true;
}

bool ply_run_find(const PlyElement *element, Bytes bytes, bool is_swapped, uint64_t limit,
                  PlyRun *run) {
    run->data = bytes.data;
    run->is_swapped = is_swapped;
    if (!walk_record(element, bytes, false, run))
        return false;
    run->count = run->stride ? MIN(MIN(limit, PLY_MAX_RUN), bytes.size / run->stride) : 0;
    return run->count < 2 || walk_record(element, bytes, true, run);
}

void ply_run_doubles(const PlyRun *run, PlyRole role, size_t item, double *values, size_t step) {
    PlyColumn column = run->columns[role];
    const uint8_t *at = run->data + column.offset + item * PLY_TYPE_SIZES[column.type];
    if (run->is_swapped)
        read_values(column.type, true, at, run->stride, run->count, values, step);
    else
        read_values(column.type, false, at, run->stride, run->count, values, step);
}

void ply_run_floats(const PlyRun *run, PlyRole role, size_t item, float *values, size_t step) {
    double wide[PLY_MAX_RUN];
    size_t count = run->count;
    ply_run_doubles(run, role, item, wide, 1);
    for (size_t i = 0; i < count; i++)
        values[i * step] = (float)wide[i];
}

void ply_run_indices(const PlyRun *run, PlyRole role, uint32_t *indices) {
    PlyColumn column = run->columns[role];
    size_t count = run->count, stride = run->stride;
    if (column.length == 3 && !run->is_swapped &&
        (column.type == PLY_INT32 || column.type == PLY_UINT32)) {
        const uint8_t *at = run->data + column.offset;
        for (size_t i = 0; i < count; i++)
            memcpy(indices + 3 * i, at + i * stride, 3 * sizeof *indices);
        return;
    }
    double values[PLY_MAX_RUN];
    for (size_t item = 0; item < column.length; item++) {
        ply_run_doubles(run, role, item, values, 1);
        for (size_t i = 0; i < count; i++)
            indices[i * column.length + item] = index_from_double(values[i]);
    }
}
