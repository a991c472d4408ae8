/* frustumd: the daemon. */
#include "server/http/address.h"
#include "server/service.h"

enum { EXIT_USAGE = 2 };

static bool print_config(const Settings *settings) {
    json_t *config = settings_to_json(settings);
    json_dumpf(config, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(config);
    return putchar('\n') != EOF;
}

static bool run(Context *context, Command command, const Settings *settings) {
    Address address;
    switch (command) {
    case COMMAND_HELP:
        settings_print_help(stdout);
        return true;
    case COMMAND_VERSION:
        return puts("frustumd " FRUSTUM_VERSION) != EOF;
    case COMMAND_PRINT_CONFIG:
        return print_config(settings);
    case COMMAND_HEALTH_CHECK:
        return address_resolve(context, settings->listen, &address) &&
               address_check_readiness(context, &address);
    default:
        return service_run(context, settings);
    }
}

int main(int argc, char **argv) {
    (void)argc;
    Context context;
    context_init(&context);
    Settings settings;
    Command command;
    int status = !settings_load(&context, argv, &settings, &command) ? EXIT_USAGE
                 : run(&context, command, &settings)                 ? EXIT_SUCCESS
                                                                     : EXIT_FAILURE;
    if (context.error.code != ERROR_NONE)
        fprintf(stderr, "frustumd: %s\n", context.error.detail);
    context_release(&context);
    return status;
}
