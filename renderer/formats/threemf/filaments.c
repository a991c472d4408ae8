#include "renderer/formats/threemf/filaments.h"

#include <jansson.h>
#include <stdio.h>

#include "renderer/base/text.h"

enum { MAX_FILAMENTS = 256, MAX_JSON_VALUE = 64 << 10, MAX_MIX_LENGTH = 255 };

/* A filament's alpha marks it as clear, but the slicers draw it solid. */
static bool add_filament(Context *context, Filaments *filaments, Color color) {
    color.a = 1;
    return filaments->count == MAX_FILAMENTS ||
           array_push(context, filaments, material_default(color));
}

/* Filaments mix as pigments do, by a geometric mean. Real ones reflect a little of everything, and
 * blue ones some green, which is why blue and yellow make green. */
static Color mix_pigments(const Material *filaments, const unsigned *layers, size_t layer_count) {
    const float floor = 0.02F, green_in_blue = 0.2F;
    Color mix = COLOR_WHITE;
    for (size_t i = 0; i < layer_count; i++) {
        Color color = filaments[layers[i] - 1].color;
        mix.r *= powf(color.r + floor, 1.0F / layer_count);
        mix.g *= powf(color.g + floor + green_in_blue * color.b, 1.0F / layer_count);
        mix.b *= powf(color.b + floor, 1.0F / layer_count);
    }
    Color color = {fmaxf(mix.r - floor, 0), 0, fmaxf(mix.b - floor, 0), 1};
    color.g = fminf(fmaxf(mix.g - floor - green_in_blue * color.b, 0), 1);
    return color;
}

/* "a,b,enabled,custom,percent of b,..." with tagged fields after them, "d1" if it is deleted. It
 * may end in a pattern of layers, in which 1 and 2 stand for a and b. */
static bool add_mix(Context *context, Filaments *filaments, size_t real_count, const char *mix) {
    unsigned pair[2], is_enabled, percent;
    if (sscanf(mix, "%3u,%3u,%1u,%*1u,%3u", &pair[0], &pair[1], &is_enabled, &percent) != 4 ||
        !is_enabled || strstr(mix, ",d1"))
        return true;
    unsigned layers[MAX_MIX_LENGTH];
    size_t count = 0;
    const char *last_tag = strstr(mix, ",u"),
               *pattern = last_tag ? strchr(last_tag + 1, ',') : NULL;
    for (; pattern && *pattern; pattern++)
        if (is_digit(*pattern))
            layers[count++] = *pattern == '1' || *pattern == '2' ? pair[*pattern - '1']
                                                                 : (unsigned)(*pattern - '0');
    for (bool has_pattern = count; !has_pattern && count < 100; count++)
        layers[count] = pair[count < percent];
    for (size_t i = 0; i < count; i++)
        if (layers[i] == 0 || layers[i] > real_count)
            return add_filament(context, filaments, NEUTRAL_COLOR);
    return add_filament(context, filaments, mix_pigments(filaments->items, layers, count));
}

/* Snapmaker's OrcaSlicer numbers its mixes of layers after the real filaments. */
static bool add_mixes(Context *context, Filaments *filaments, const char *mixes) {
    size_t real_count = filaments->count;
    while (mixes && *mixes) {
        char mix[MAX_MIX_LENGTH + 1];
        size_t length = strcspn(mixes, ";");
        snprintf(mix, sizeof mix, "%.*s", (int)length, mixes);
        if (!add_mix(context, filaments, real_count, mix))
            return false;
        mixes += length + (mixes[length] == ';');
    }
    return true;
}

/* What follows `key`, or nothing. */
static Bytes text_after(Bytes settings, const char *key) {
    const uint8_t *at = memmem(settings.data, settings.size, key, strlen(key));
    if (!at)
        return bytes_of_string("");
    at += strlen(key);
    return (Bytes){at, (size_t)(settings.data + settings.size - at)};
}

/* Only the one value is parsed, since the whole would take longer than a small model. */
static json_t *json_setting(Bytes settings, const char *key) {
    Bytes value = text_after(settings, key);
    return json_loadb((const char *)value.data, MIN(value.size, MAX_JSON_VALUE),
                      JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY, NULL);
}

static bool read_json(Context *context, Filaments *filaments, Bytes settings) {
    json_t *colors = json_setting(settings, "\"filament_colour\":");
    json_t *mixes = json_setting(settings, "\"mixed_filament_definitions\":");
    bool is_read = true;
    for (size_t i = 0; is_read && i < json_array_size(colors); i++) {
        const char *hex = json_string_value(json_array_get(colors, i));
        Color color = NEUTRAL_COLOR;
        color_from_hex(bytes_of_string(hex ? hex : ""), &color);
        is_read = add_filament(context, filaments, color);
    }
    is_read = is_read && add_mixes(context, filaments, json_string_value(mixes));
    json_decref(colors);
    json_decref(mixes);
    return is_read;
}

static Bytes ini_setting(Bytes settings, const char *key) {
    Text text = text_of(NULL, NULL, text_after(settings, key));
    return text_rest_of_line(&text);
}

/* From a list like "#FF8000";"";#00FF00 */
static Bytes take_ini_item(Bytes *list) {
    const uint8_t *semicolon = memchr(list->data, ';', list->size);
    Bytes item = {list->data, semicolon ? (size_t)(semicolon - list->data) : list->size};
    size_t taken = item.size + (semicolon != NULL);
    *list = (Bytes){list->data + taken, list->size - taken};
    return item.size >= 2 && item.data[0] == '"' ? (Bytes){item.data + 1, item.size - 2} : item;
}

/* An extruder's colour, where it has one, overrides that of its filament. */
static bool read_ini(Context *context, Filaments *filaments, Bytes settings) {
    Bytes of_extruders = ini_setting(settings, "; extruder_colour =");
    Bytes of_filaments = ini_setting(settings, "; filament_colour =");
    while (of_extruders.size || of_filaments.size) {
        Color color = NEUTRAL_COLOR;
        color_from_hex(take_ini_item(&of_filaments), &color);
        color_from_hex(take_ini_item(&of_extruders), &color);
        if (!add_filament(context, filaments, color))
            return false;
    }
    return true;
}

bool filaments_read(const Package *package, Filaments *filaments) {
    Context *context = package->context;
    ZipMember *json, *ini;
    File file;
    if (!package_find(package, "Metadata/project_settings.config", &json) ||
        !package_find(package, "Metadata/Slic3r_PE.config", &ini))
        return false;
    if (json)
        return zip_read(context, json, &file) && read_json(context, filaments, file.bytes);
    return !ini || (zip_read(context, ini, &file) && read_ini(context, filaments, file.bytes));
}
