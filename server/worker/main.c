/* `frustum`: the renderer as a command, and as the daemon's worker. */
#include <stdio.h>
#include <stdlib.h>

#include "config/machine.h"
#include "server/worker/command/batch.h"
#include "server/worker/command/convert.h"
#include "server/worker/command/help.h"
#include "server/worker/command/report.h"
#include "server/worker/command/sign.h"
#include "server/worker/serve.h"

static bool check_arguments(Context *context, const Arguments *arguments) {
    if (arguments->command == COMMAND_NONE || arguments->operands.count == 0)
        return fail(context, ERROR_BAD_REQUEST, "Try `frustum %s`, or `frustum --help`.",
                    arguments->command == COMMAND_SIGN ? "sign /v1/models/ID/render.png"
                                                       : "render model.stl -o picture.png");
    if (arguments->output && arguments->output_dir)
        return fail(context, ERROR_BAD_REQUEST, "Give --output or --output-dir, and not both.");
    Options options = options_default();
    return options_apply_texts(context, &options, &arguments->options);
}

/* Sets `subject` once the work is about one model. */
static bool run(Context *context, Arguments *arguments, const char **subject) {
    if (arguments->help) {
        help_print(arguments->command);
        return true;
    }
    if (arguments->version)
        return puts("frustum " FRUSTUM_VERSION) >= 0;
    if (!check_arguments(context, arguments))
        return false;
    if (arguments->command == COMMAND_SIGN)
        return sign_command(context, arguments);
    if (arguments->memory)
        context->limits.memory_bytes = MIN(arguments->memory, UINT32_MAX) << 20;
    if (!arguments->jobs)
        arguments->jobs = machine_cpu_count();
    if (arguments->output_dir)
        return batch_command(context, arguments);
    *subject = arguments->operands.items[0];
    return convert_command(context, arguments);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "worker") == 0)
        return serve_jobs(argc - 1, argv + 1);
    Context context;
    context_init(&context);
    Arguments arguments;
    const char *subject = NULL;
    bool is_done =
        arguments_parse(&context, argc, argv, &arguments) && run(&context, &arguments, &subject);
    if (!arguments.quiet && context.error.code != ERROR_STRICT)
        report_warnings(subject, &context.warnings);
    if (context.error.code != ERROR_NONE)
        report_error(subject, &context.error);
    bool is_misused = ERROR_KINDS[context.error.code].status == 400;
    context_release(&context);
    return is_done ? EXIT_SUCCESS : is_misused ? EXIT_USAGE : EXIT_FAILURE;
}
