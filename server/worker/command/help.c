#include "server/worker/command/help.h"

#include <stdio.h>

#include "protocol/options/value.h"

enum { INDENT = 6, LINE_WIDTH = 80 };

static const char SUMMARY[] =
    "Usage: frustum render MODEL -o PICTURE [FLAG]...\n"
    "       frustum render MODEL|FOLDER... --output-dir FOLDER [FLAG]...\n"
    "       frustum vertices MODEL [FLAG]...\n"
    "       frustum inspect MODEL [FLAG]...\n"
    "       frustum sign URL... [FLAG]...\n"
    "\n"
    "Draws a 3D model or a scene without a GPU, lists its vertices in each\n"
    "coordinate space, or gives its facts; the bytes are those that frustumd would\n"
    "answer. Side files are found in and below the model's folder. A MODEL of - is\n"
    "standard input. `sign` makes a stored model's picture URL usable without a key.\n"
    "\n"
    "The exit status is 0 for success, 1 if a model or a file fails, and 2 for a\n"
    "mistake in the command line or the scene.\n";

static const char *const GROUP_TITLES[] = {[GROUP_CAMERA] = "Camera",
                                           [GROUP_PICTURE] = "Picture",
                                           [GROUP_OUTPUT] = "Formats, passes and views",
                                           [GROUP_INPUT] = "Reading the model",
                                           [GROUP_DUMP] = "Vertices"};

static const char *const PLACEHOLDERS[] = {
    [OPTION_BOOLEAN] = "",       [OPTION_SWITCH] = "",      [OPTION_INTEGER] = "N",
    [OPTION_SIDE] = "N",         [OPTION_VIEWS] = "N",      [OPTION_NUMBER] = "NUMBER",
    [OPTION_CHOICE] = "NAME",    [OPTION_SET] = "NAME,...", [OPTION_VECTOR] = "X,Y,Z",
    [OPTION_DIRECTION] = "AXIS", [OPTION_MATRIX] = NULL,    [OPTION_COLOR] = "COLOR",
    [OPTION_TEXT] = "NAME"};

static void print_entry(const char *names, const char *placeholder, const char *help) {
    printf("  %s%s%s\n", names, *placeholder ? " " : "", placeholder);
    while (*help) {
        size_t length = strlen(help);
        if (length > LINE_WIDTH - INDENT)
            for (length = LINE_WIDTH - INDENT; length > 1 && help[length] != ' ';)
                length--;
        printf("%*s%.*s\n", INDENT, "", (int)length, help);
        help += length + (help[length] == ' ');
    }
}

static void print_flag(const Flag *flag) {
    char names[128];
    snprintf(names, sizeof names, "-%c, %s", flag->letter, flag_name(flag->name).text);
    print_entry(names + (flag->letter ? 0 : strlen("-x, ")), flag->placeholder, flag->help);
}

/* Whether the option takes less, or other things, than its placeholder says. */
static bool needs_explaining(const Option *option) {
    return option->choices || option->type == OPTION_COLOR || option->type == OPTION_DIRECTION ||
           (option->range.max > 0 && option->range.max < UINT16_MAX);
}

static void print_option(const Option *option) {
    const char *placeholder = PLACEHOLDERS[option->type];
    FlagName flag = flag_name(option->name);
    char names[2 * sizeof flag + 8], help[512];
    snprintf(names, sizeof names, *placeholder ? "%s" : "%s, --no%s", flag.text, flag.text + 1);
    int length = snprintf(help, sizeof help, "%s", option->help);
    if (needs_explaining(option))
        length +=
            snprintf(help + length, sizeof help - length, " Takes %s.", option_syntax(option).text);
    if (option->preset)
        snprintf(help + length, sizeof help - length, " Default: %s.", option->preset);
    print_entry(names, placeholder, help);
}

static void print_group(OptionGroup group, Command command) {
    bool has_title = false;
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (option->group != group || !PLACEHOLDERS[option->type] ||
            (command != COMMAND_NONE && !option_applies_to(option, (Operation)command)))
            continue;
        if (!has_title)
            printf("\n%s:\n", GROUP_TITLES[group]);
        has_title = true;
        print_option(option);
    }
}

void help_print(Command command) {
    printf("%s\nFlags:\n", SUMMARY);
    for (const Flag *flag = FLAGS; flag->name; flag++)
        if (command == COMMAND_NONE || flag->commands & 1U << command)
            print_flag(flag);
    for (size_t group = 0; group < COUNT_OF(GROUP_TITLES) && command != COMMAND_SIGN; group++)
        print_group(group, command);
}
