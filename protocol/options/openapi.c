#include <stdlib.h>

#include "protocol/options/value.h"

static bool is_integer(const Option *option) {
    return option->type == OPTION_INTEGER || option->type == OPTION_SIDE ||
           option->type == OPTION_VIEWS;
}

static const char *type_name(const Option *option) {
    if (option->type == OPTION_BOOLEAN || option->type == OPTION_SWITCH)
        return "boolean";
    if (option->type == OPTION_NUMBER)
        return "number";
    return is_integer(option) ? "integer" : "string";
}

static json_t *number_json(const Option *option, double number) {
    return is_integer(option) ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *preset_json(const Option *option) {
    if (option->type == OPTION_BOOLEAN)
        return json_boolean(strcmp(option->preset, "true") == 0);
    if (option->type == OPTION_NUMBER || is_integer(option))
        return number_json(option, strtod(option->preset, NULL));
    return option->type == OPTION_SET ? json_pack("[s]", option->preset)
                                      : json_string(option->preset);
}

static void add_bound(json_t *schema, const Option *option, double bound, const char *key,
                      const char *exclusive_key) {
    if (!isfinite(bound))
        return;
    json_object_set_new(schema, key, number_json(option, bound));
    if (option->range.is_open)
        json_object_set_new(schema, exclusive_key, json_true());
}

static json_t *choices_json(const Option *option) {
    json_t *names = json_array();
    for (const Choice *choice = option->choices; choice->name; choice++)
        if (!choice_is_alias(option, choice))
            json_array_append_new(names, json_string(choice->name));
    return names;
}

static json_t *schema_json(const Option *option) {
    json_t *schema = json_pack("{ss}", "type", type_name(option));
    if (option->choices)
        json_object_set_new(schema, "enum", choices_json(option));
    if (option->range.min < option->range.max) {
        add_bound(schema, option, option->range.min, "minimum", "exclusiveMinimum");
        add_bound(schema, option, option->range.max, "maximum", "exclusiveMaximum");
    }
    if (option->type == OPTION_SET)
        schema = json_pack("{ssso}", "type", "array", "items", schema);
    if (option->type == OPTION_COLOR)
        json_object_set_new(schema, "format", json_string("color"));
    if (option->preset)
        json_object_set_new(schema, "default", preset_json(option));
    return schema;
}

json_t *options_openapi_parameters(Operation operation) {
    json_t *parameters = json_array();
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (!option_applies_to(option, operation) || option->type == OPTION_MATRIX)
            continue;
        json_t *description =
            json_sprintf("%s Takes %s.", option->help, option_syntax(option).text);
        json_array_append_new(parameters, json_pack("{sssssbsoso}", "name", option->name, "in",
                                                    "query", "explode", false, "description",
                                                    description, "schema", schema_json(option)));
    }
    return parameters;
}
