/* JSON written as it is made, with no tree, and passed on to a sink in large pieces.
 *
 * A failure, here or anywhere else in the context, comes out at json_finish. */
#pragma once

#include "protocol/dump/decimal.h"
#include "renderer/base/sink.h"
#include "renderer/math/vector.h"

typedef struct {
    Context *context;
    Sink *out; /* NULL for text that is only collected */
    ARRAY(char) pending;
    bool has_failed;
} JsonText;

/* Text that already is JSON, or a part of it. */
void json_put(JsonText *json, const char *text);

/* Each of these writes `prefix` first, which is such text: mostly a comma and a key. */
void json_put_string(JsonText *json, const char *prefix, const char *utf8_or_null);
void json_put_bool(JsonText *json, const char *prefix, bool value);
void json_put_integer(JsonText *json, const char *prefix, uint64_t value);

/* In place of a number of places: all the digits that a double, or a float, needs. */
enum { PLACES_OF_DOUBLE = -1, PLACES_OF_FLOAT = -2 };

void json_put_number(JsonText *json, const char *prefix, double value, int places);

/* How a vector is written: the first `size` components, each to its own number of places. */
typedef struct {
    int size;
    int places[4];
} VectorFormat;

static inline VectorFormat vector_format(int size, int places) {
    return (VectorFormat){size, {places, places, places, places}};
}

/* Null if a component is not finite. */
void json_put_vector(JsonText *json, const char *prefix, Vec4 vector, const VectorFormat *format);
void json_put_vec3(JsonText *json, const char *prefix, Vec3 vector, int places);
/* Scaled to unit length, or null if it has none. */
void json_put_direction(JsonText *json, const char *prefix, Vec3 direction);

/* Writes item `index` of an array, after `prefix`. It may run on any thread. */
typedef void JsonItemWriter(JsonText *json, const char *prefix, const void *shared, size_t index);

/* An array of `count` items. A long one is written on all of the job's threads. */
void json_put_array(JsonText *json, const char *prefix, size_t count, JsonItemWriter *write_item,
                    const void *shared);

/* Ends the outermost object with the context's warnings, and sends all that is pending. */
bool json_finish(JsonText *json);
