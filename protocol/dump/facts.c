#include "protocol/dump/dump.h"

#include "protocol/dump/json_text.h"
#include "renderer/scene/measures/measure.h"

/* A length that is a float most likely came from one, and is shown as its writer typed it: 20.1,
 * and not 20.1000004. Far from the origin, though, those further digits matter. */
static int places_of_length(double length, double model_size) {
    bool is_float = fabs(length) <= 4 * model_size && (float)length == length;
    return is_float ? PLACES_OF_FLOAT : decimal_places_for(model_size) + 1;
}

static void put_lengths(JsonText *json, const char *prefix, Vec3 lengths, double model_size) {
    VectorFormat format = {3,
                           {places_of_length(lengths.x, model_size),
                            places_of_length(lengths.y, model_size),
                            places_of_length(lengths.z, model_size)}};
    json_put_vector(json, prefix, vec4_from_point(lengths), &format);
}

/* As the option takes it: the name of an axis, or else a vector. */
static void put_up(JsonText *json, const char *prefix, Vec3 up) {
    if ((up.x != 0) + (up.y != 0) + (up.z != 0) != 1) {
        json_put_vec3(json, prefix, up, PLACES_OF_DOUBLE);
        return;
    }
    const char *negative = up.x != 0 ? "-x" : up.y != 0 ? "-y" : "-z";
    json_put_string(json, prefix, negative + (up.x + up.y + up.z > 0));
}

bool facts_write(Context *context, const Model *model, Vec3 up, Sink *out) {
    Measures measures;
    if (!model_measure(context, model, &measures))
        return false;
    Vec3 size = box_size(measures.bounds);
    double longest_side = fmax(size.x, fmax(size.y, size.z));

    JsonText json = {.context = context, .out = out};
    json_put_string(&json, "{\"format\":", model->format);
    json_put_integer(&json, ",\"triangles\":", measures.triangles);
    json_put_integer(&json, ",\"vertices\":", measures.vertices);
    json_put_integer(&json, ",\"polygons\":", measures.polygons);
    json_put_integer(&json, ",\"lines\":", measures.lines);
    json_put_integer(&json, ",\"points\":", measures.points);
    json_put_integer(&json, ",\"objects\":", model->instances.count);
    put_lengths(&json, ",\"bounds\":{\"min\":", measures.bounds.min, longest_side);
    put_lengths(&json, ",\"max\":", measures.bounds.max, longest_side);
    put_lengths(&json, "},\"size\":", size, longest_side);
    json_put_string(&json, ",\"unit\":", model->unit);
    put_up(&json, ",\"up\":", up);
    json_put_number(&json, ",\"area\":", measures.area, decimal_places_for(measures.area));
    json_put_number(&json, ",\"volume\":", measures.volume, decimal_places_for(measures.volume));
    json_put_bool(&json, ",\"closed\":", measures.is_closed);
    return json_finish(&json);
}
