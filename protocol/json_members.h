/* Members of JSON objects that our own programs wrote. A missing one reads as NULL or zero. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline const char *member_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline int64_t member_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static inline double member_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static inline bool member_is(const json_t *object, const char *key, const char *text) {
    const char *found = member_string(object, key);
    return found && strcmp(found, text) == 0;
}
