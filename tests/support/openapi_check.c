#include "tests/support/openapi_check.h"

#include <fnmatch.h>
#include <strings.h>

static bool has_type(const json_t *value, const char *type) {
    static const char *const NAMES[] = {
        [JSON_OBJECT] = "object",          [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer number", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",          [JSON_NULL] = ""};
    return strstr(NAMES[json_typeof(value)], type);
}

static bool array_holds(const json_t *array, const json_t *value) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return true;
    return false;
}

static void check_value(json_t *schemas, json_t *schema, json_t *value, const char *name) {
    const char *reference = member_string(schema, "$ref");
    if (reference && !(schema = json_object_get(schemas, strrchr(reference, '/') + 1)))
        fail_test("There is no schema %s", reference);
    if (json_is_null(value) && json_is_true(json_object_get(schema, "nullable")))
        return;
    const char *type = member_string(schema, "type");
    const json_t *choices = json_object_get(schema, "enum"),
                 *required = json_object_get(schema, "required");
    if (!value || (type && !has_type(value, type)) || (choices && !array_holds(choices, value)))
        fail_test("%s does not fit its schema", name);
    for (size_t i = 0; i < json_array_size(required); i++)
        if (!json_object_get(value, json_string_value(json_array_get(required, i))))
            fail_test("%s lacks %s", name, json_string_value(json_array_get(required, i)));
    for (size_t i = 0; i < json_array_size(value); i++)
        check_value(schemas, json_object_get(schema, "items"), json_array_get(value, i), name);

    json_t *properties = json_object_get(schema, "properties"), *member;
    const char *key;
    json_object_foreach (properties ? value : NULL, key, member) {
        if (json_object_get(properties, key))
            check_value(schemas, json_object_get(properties, key), member, key);
        else if (!json_is_true(json_object_get(schema, "additionalProperties")))
            fail_test("%s has %s, which its schema lacks", name, key);
    }
}

static json_t *find_operation(Context *context, json_t *api, const char *method, const char *path) {
    const char *bare_path = memory_format(context, "%.*s", (int)strcspn(path, "?"), path), *pattern,
               *key;
    json_t *operations, *operation;
    json_object_foreach (json_object_get(api, "paths"), pattern, operations) {
        const char *slot = strstr(pattern, "{id}");
        const char *glob = slot ? memory_format(context, "%.*s?*%s", (int)(slot - pattern), pattern,
                                                slot + strlen("{id}"))
                                : pattern;
        json_object_foreach (operations, key, operation) {
            if (strcasecmp(key, method) == 0 && fnmatch(glob, bare_path, FNM_PATHNAME) == 0)
                return operation;
        }
    }
    return NULL;
}

void assert_documented(Context *context, json_t *api, const char *method, const char *path,
                       Reply reply) {
    json_t *schemas = json_object_get(json_object_get(api, "components"), "schemas");
    if (strcmp(method, "HEAD") == 0 || strcmp(method, "OPTIONS") == 0)
        return;
    json_t *responses = json_object_get(find_operation(context, api, method, path), "responses");
    if (!responses) {
        if (reply.status >= 400)
            check_value(schemas, json_object_get(schemas, "Problem"), reply.json, path);
        else
            assert_false(bytes_start_with(bytes_of_string(path), "/v1/"));
        return;
    }
    json_t *response = json_object_get(
        responses, reply.status >= 400 ? "default" : memory_format(context, "%ld", reply.status));
    json_t *content = json_object_get(response, "content");
    const char *type = reply_header(context, reply, "Content-Type");
    json_t *medium =
        json_object_get(content, memory_format(context, "%.*s", (int)strcspn(type, ";"), type));
    if (!response || (reply.body.size && !medium && !json_object_get(content, "*/*")))
        fail_test("%s %s answers %ld with %s, which is not documented", method, path, reply.status,
                  type);
    if (json_object_get(medium, "schema"))
        check_value(schemas, json_object_get(medium, "schema"), reply.json, path);
}
