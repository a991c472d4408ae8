#include "config/settings.h"

#include <ctype.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/machine.h"
#include "config/setting_table.h"
#include "protocol/suggest.h"
#include "renderer/base/text.h"

/* For numbers whose default depends on the machine. No range reaches it. */
#define UNSET UINT64_MAX

enum { MAX_FILE_BYTES = 1 << 20, MAX_NAME_BYTES = 64 };

static const char *const COMMAND_FLAGS[] = {[COMMAND_HELP] = "--help",
                                            [COMMAND_VERSION] = "--version",
                                            [COMMAND_PRINT_CONFIG] = "--print-config",
                                            [COMMAND_HEALTH_CHECK] = "--health-check"};

bool settings_read_file(Context *context, const char *path, Bytes *bytes) {
    uint8_t *data = NEW(context, uint8_t, MAX_FILE_BYTES);
    FILE *file = data ? fopen(path, "re") : NULL;
    *bytes = (Bytes){data, file ? fread(data, 1, MAX_FILE_BYTES, file) : 0};
    bool is_read =
        (file && !ferror(file)) || fail(context, ERROR_BAD_OPTION, "Cannot read %s: %m.", path);
    if (file)
        fclose(file);
    return is_read && (bytes->size < MAX_FILE_BYTES ||
                       fail(context, ERROR_BAD_OPTION, "%s is larger than a megabyte.", path));
}

/* Letter case, and `-` for `_`, count for nothing. NULL is an error. */
static const Setting *find_setting(Context *context, const char *typed, size_t length,
                                   const char *origin) {
    char name[MAX_NAME_BYTES] = "";
    for (size_t i = 0; i < MIN(length, sizeof name - 1); i++)
        name[i] = (char)(typed[i] == '-' ? '_' : tolower((uint8_t)typed[i]));
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < SETTINGS_LENGTH; i++) {
        if (strcmp(SETTINGS[i].name, name) == 0)
            return &SETTINGS[i];
        suggestion_offer(&suggestion, SETTINGS[i].name);
    }
    context_fail(context, ERROR_UNKNOWN_OPTION, (Place){0}, "%s is not a setting. %s%s%s", origin,
                 suggestion.nearest ? "Did you mean " : "See frustumd --help.",
                 suggestion.nearest ? suggestion.nearest : "", suggestion.nearest ? "?" : "");
    return NULL;
}

static bool apply_flag(Context *context, char ***arguments, Settings *settings) {
    const char *flag = **arguments;
    int length = (int)strcspn(flag, "=");
    const char *origin = memory_format(context, "%.*s", length, flag);
    if (!origin || strncmp(flag, "--", 2) != 0)
        return fail(context, ERROR_BAD_OPTION, "%s is not an option. See frustumd --help.", flag);
    const Setting *setting = find_setting(context, flag + 2, (size_t)length - 2, origin);
    if (!setting)
        return false;
    if (setting->kind == SETTING_SECRET)
        return fail(context, ERROR_BAD_OPTION,
                    "Other users could read %s in the list of processes. Set FRUSTUM_API_KEY, or "
                    "use --api-key-file.",
                    origin);
    const char *value = flag[length]                      ? flag + length + 1
                        : setting->kind == SETTING_SWITCH ? "true"
                                                          : *++*arguments;
    if (!value)
        return fail(context, ERROR_BAD_OPTION, "%s needs a value.", origin);
    return setting_parse(context, setting, origin, value, settings);
}

static bool apply_flags(Context *context, char **argv, Settings *settings, Command *command) {
    for (char **argument = argv + 1; *argument; argument++) {
        Command named = COUNT_OF(COMMAND_FLAGS) - 1;
        while (named != COMMAND_SERVE && strcmp(*argument, COMMAND_FLAGS[named]) != 0)
            named--;
        if (named != COMMAND_SERVE)
            *command = named;
        else if (!apply_flag(context, &argument, settings))
            return false;
    }
    return true;
}

static bool apply_environment(Context *context, Settings *settings) {
    for (const Setting *setting = SETTINGS; setting < SETTINGS + SETTINGS_LENGTH; setting++) {
        char variable[MAX_NAME_BYTES];
        snprintf(variable, sizeof variable, "FRUSTUM_%s", setting->name);
        for (char *letter = variable; *letter; letter++)
            *letter = (char)toupper((uint8_t)*letter);
        const char *value = getenv(variable);
        if (value && *value && !setting_parse(context, setting, variable, value, settings))
            return false;
    }
    return true;
}

/* A value of the file as its flag would have it: a list is joined by commas. NULL is an error. */
static const char *value_as_text(Context *context, const json_t *value, const char *origin) {
    if (json_is_string(value))
        return memory_format(context, "%s", json_string_value(value));
    if (json_is_number(value))
        return memory_format(context, "%.17g", json_number_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    const char *list = json_is_array(value) ? "" : NULL;
    for (size_t i = 0; list && i < json_array_size(value); i++) {
        const char *item = json_string_value(json_array_get(value, i));
        list = item ? memory_format(context, "%s%s%s", list, i ? "," : "", item) : NULL;
    }
    if (!list)
        context_fail(context, ERROR_BAD_OPTION, (Place){0},
                     "%s must be a text, a number, true, false or a list of texts.", origin);
    return list;
}

static bool apply_member(Context *context, const char *path, const char *key, const json_t *value,
                         Settings *settings) {
    const char *origin = memory_format(context, "\"%s\" in %s", key, path);
    const Setting *setting = origin ? find_setting(context, key, strlen(key), origin) : NULL;
    if (!setting || json_is_null(value))
        return setting;
    const char *text = value_as_text(context, value, origin);
    return text && setting_parse(context, setting, origin, text, settings);
}

static bool apply_file(Context *context, const char *path, Settings *settings) {
    Bytes text;
    if (!settings_read_file(context, path, &text) || !text_decode(context, path, text, &text))
        return false;
    json_error_t error;
    json_t *document =
        json_loadb((const char *)text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    if (!document) {
        /* The parser goes on to quote the file, which may hold a key. */
        const char *quote = strstr(error.text, " near ");
        return fail(context, ERROR_BAD_OPTION,
                    "%s is not valid JSON at line %d, column %d: %.*s. JSON allows no comments, "
                    "and no comma before } or ].",
                    path, error.line, error.column, quote ? (int)(quote - error.text) : INT_MAX,
                    error.text);
    }
    bool is_sound = json_is_object(document) ||
                    fail(context, ERROR_BAD_OPTION, "%s must hold one JSON object.", path);
    const char *key;
    json_t *value;
    json_object_foreach (document, key, value) {
        is_sound = is_sound && apply_member(context, path, key, value, settings);
    }
    json_decref(document);
    return is_sound;
}

static const char *default_data_dir(Context *context) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        return memory_format(context, "%s/frustum", state);
    const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
    home = user ? user->pw_dir : home;
    return memory_format(context, "%s/.local/state/frustum", home ? home : "");
}

static const char *default_worker_program(Context *context) {
    char path[PATH_MAX] = "";
    const char *slash =
        readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
    return slash ? memory_format(context, "%.*s/frustum", (int)(slash - path), path) : "frustum";
}

static bool fit_to_machine(Context *context, Settings *settings) {
    uint64_t memory = machine_memory_bytes();
    if (settings->workers == UNSET)
        settings->workers = machine_cpu_count();
    if (settings->upload_memory == UNSET)
        settings->upload_memory = MIN(512 << 20, memory / 8);
    /* Three quarters go to the workers, and a fifth of each one's share to its parsed models. */
    if (settings->limits.memory_bytes == UNSET)
        settings->limits.memory_bytes =
            MIN(DEFAULT_LIMITS.memory_bytes, memory * 3 / 5 / MAX(settings->workers, 1));
    if (settings->model_cache == UNSET)
        settings->model_cache = settings->limits.memory_bytes / 4;
    if (!settings->data_dir)
        settings->data_dir = default_data_dir(context);
    if (!settings->worker_program)
        settings->worker_program = default_worker_program(context);
    return settings->data_dir && settings->worker_program;
}

bool settings_load(Context *context, char **argv, Settings *settings, Command *command) {
    *command = COMMAND_SERVE;
    Settings given = {0}; /* read first, only to learn which file to read */
    if (!apply_flags(context, argv, &given, command))
        return false;
    if (*command == COMMAND_HELP || *command == COMMAND_VERSION)
        return true;
    const char *path = given.config ? given.config : getenv("FRUSTUM_CONFIG");

    *settings = (Settings){
        .workers = UNSET, .upload_memory = UNSET, .model_cache = UNSET, .limits = DEFAULT_LIMITS};
    settings->limits.memory_bytes = UNSET;
    for (const Setting *setting = SETTINGS; setting < SETTINGS + SETTINGS_LENGTH; setting++)
        if (setting->fallback)
            setting_parse(context, setting, setting->name, setting->fallback, settings);
    return (!path || !*path || apply_file(context, path, settings)) &&
           apply_environment(context, settings) && apply_flags(context, argv, settings, command) &&
           (settings->listen || fail(context, ERROR_BAD_OPTION, "listen must not be empty.")) &&
           fit_to_machine(context, settings);
}
