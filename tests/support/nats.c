#include "tests/support/nats.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tests/support/daemon.h"

enum { MAX_SERVERS = 64 };

static bool has_logged_port(Context *context, TestNats *nats, const char *log_path) {
    const char *log = read_text_file(context, log_path);
    const char *line = strstr(log, "client connections on 127.0.0.1:");
    if (waitpid(nats->pid, NULL, WNOHANG) != 0)
        fail_test("nats-server did not start: %s", log);
    return line && strstr(line, "Server is ready") && sscanf(line, "%*[^:]:%d", &nats->port) == 1;
}

void nats_launch(TestNats *nats, const char *config) {
    Context context;
    context_init(&context);
    mkdir(nats->folder, 0700);
    const char *config_path = memory_format(&context, "%s/nats.conf", nats->folder);
    const char *log_path = memory_format(&context, "%s/nats.log", nats->folder);
    FILE *file = fopen(config_path, "we");
    assert_non_null(file);
    fprintf(file,
            "host: 127.0.0.1\nport: %d\nlog_file: \"%s\"\nstore_dir: \"%s\"\njetstream: true\n%s\n",
            nats->port ?: -1, log_path, nats->folder, config);
    fclose(file);
    unlink(log_path);
    nats->pid = fork();
    if (nats->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setenv("PATH", memory_format(&context, "%s:/usr/sbin", getenv("PATH") ?: ""), true);
        execlp("nats-server", "nats-server", "--config", config_path, NULL);
        _exit(127);
    }
    assert_true(nats->pid > 0);
    wait_until(has_logged_port(&context, nats, log_path));
    snprintf(nats->url, sizeof nats->url, "nats://127.0.0.1:%d", nats->port);
    context_release(&context);
}

void nats_kill(TestNats *nats) {
    if (nats->pid > 0 && kill(nats->pid, SIGKILL) == 0)
        waitpid(nats->pid, NULL, 0);
    nats->pid = 0;
}

static TestNats servers[MAX_SERVERS];
static size_t server_count;

static void kill_servers(void) {
    while (server_count)
        nats_kill(&servers[--server_count]);
}

const char *nats_for_folder(const char *data_dir) {
    TestNats wanted = {0};
    snprintf(wanted.folder, sizeof wanted.folder, "%s-nats", data_dir);
    for (size_t i = 0; i < server_count; i++)
        if (strcmp(servers[i].folder, wanted.folder) == 0)
            return servers[i].url;
    assert_true(server_count < MAX_SERVERS);
    if (!server_count)
        atexit(kill_servers);
    nats_launch(&wanted, "");
    servers[server_count] = wanted;
    return servers[server_count++].url;
}
