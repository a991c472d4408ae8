/* The address that the daemon listens on. */
#pragma once

#include <sys/socket.h>

#include "server/base/basics.h"

typedef struct {
    struct sockaddr_storage storage;
    socklen_t size;
} Address;

enum { ADDRESS_TEXT_SIZE = 64 };

/* From HOST:PORT, [IPV6]:PORT, or :PORT for every IPv4 address. */
bool address_resolve(Context *context, const char *text, Address *address);
bool address_is_loopback(const Address *address);
void address_format(const Address *address, char text[ADDRESS_TEXT_SIZE]);

/* The result is a listening socket, or -1. Port 0 is replaced by the one that was given. */
int address_listen(Context *context, Address *address);

/* Asks the daemon that listens there for /readyz. */
bool address_check_readiness(Context *context, const Address *address);
