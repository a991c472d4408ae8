/* What this process may use of the machine, within its container's quotas. */
#pragma once

#include <stdint.h>

unsigned machine_cpu_count(void);
uint64_t machine_memory_bytes(void);
