#include "server/worker/command/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "renderer/formats/files.h"

void report_line(const char *format, ...) {
    char line[PATH_MAX + sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        if (iscntrl((uint8_t)*at))
            *at = '?';
    fprintf(stderr, "%s\n", line);
}

void report_error(const char *subject, const Error *error) {
    char place[sizeof error->pointer + 2] = "";
    const char *detail = error->detail;
    if (error->line) {
        /* The line goes where editors look for it, and need not stand twice. */
        int length = snprintf(place, sizeof place, "Line %" PRIu64 ": ", error->line);
        detail += strncmp(detail, place, length) == 0 ? length : 0;
        snprintf(place, sizeof place, ":%" PRIu64, error->line);
    } else if (error->byte)
        snprintf(place, sizeof place, ": byte %" PRIu64, error->byte);
    else if (*error->pointer)
        snprintf(place, sizeof place, ": %s", error->pointer);
    bool is_other_file =
        *error->file && (!subject || strcmp(path_base_name(subject), error->file) != 0);
    report_line("frustum%s%s%s%s%s: %s [%s]", subject ? ": " : "", subject ? subject : "",
                is_other_file ? ": " : "", is_other_file ? error->file : "", place, detail,
                ERROR_KINDS[error->code].code);
}

void report_warnings(const char *subject, const Warnings *warnings) {
    for (size_t i = 0; i < warnings->count; i++)
        report_line("frustum%s%s: warning: %s [%s]", subject ? ": " : "", subject ? subject : "",
                    warnings->items[i].detail, warnings->items[i].code);
}
