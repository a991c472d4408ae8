/* A thread that tells JetStream which tickets are still being worked on. It does nothing else, so
 * that no transfer can hold it up until they go to another daemon. */
#pragma once

#include "server/cluster/link.h"

typedef struct Keeper Keeper;

Keeper *keeper_start(const Link *link);
/* Before the link is freed. */
void keeper_stop(Keeper *keeper);

/* Never blocks. */
void keeper_renew(Keeper *keeper, const char *receipt);
