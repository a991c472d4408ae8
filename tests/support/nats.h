/* NATS servers on loopback, with JetStream. They end with the test program. */
#pragma once

#include <sys/types.h>

typedef struct {
    char folder[300];
    char url[64];
    int port; /* 0 until it has first started */
    pid_t pid;
} TestNats;

/* Starts it with its data in `folder`, on its earlier port if it had one. `config` is more text for
 * its configuration file. */
void nats_launch(TestNats *nats, const char *config);
void nats_kill(TestNats *nats);

/* The URL of a server that belongs to a daemon's data folder. Starts it at the first call. */
const char *nats_for_folder(const char *data_dir);
