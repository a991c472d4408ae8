/* What the kernel knows about a client that libmicrohttpd does not tell. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How many of our bytes it has taken since it connected. */
uint64_t client_bytes_taken(int socket);

/* A client that has closed only its sending half still wants its answer. An interim response tells
 * it from one that has gone, whose machine replies with a reset. One is sent if `*may_probe`, which
 * is then cleared. */
bool client_has_vanished(int socket, bool *may_probe);

/* Opens the receive window for a large body at once. Left to grow, it makes the sender wait, and
 * moves a third of the sender's work onto our loop. */
void client_expect_bytes(int socket, uint64_t size);

/* Whether it has closed its sending half, and all that it sent has been read. */
bool client_has_finished(int socket);
