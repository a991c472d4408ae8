#include "config/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A cgroup file holds "LIMIT", "QUOTA PERIOD", or something else to say that there is no limit. */
static double read_limit(const char *group, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    double limit = 0, period = 1;
    bool is_limited = fscanf(file, "%lf %lf", &limit, &period) >= 1 && limit > 0;
    fclose(file);
    return is_limited ? limit / period : INFINITY;
}

/* The least limit of our cgroup (version 2) and those above it. */
static double least_limit(const char *name) {
    char line[PATH_MAX], group[PATH_MAX] = "";
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups))
        sscanf(line, "0::%4095[^\n]", group);
    if (groups)
        fclose(groups);
    double least = read_limit(group, name);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        least = fmin(least, read_limit(group, name));
    }
    return least;
}

unsigned machine_cpu_count(void) {
    cpu_set_t allowed;
    double count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : (double)sysconf(_SC_NPROCESSORS_ONLN);
    double version_1 =
        read_limit("/cpu", "cpu.cfs_quota_us") / read_limit("/cpu", "cpu.cfs_period_us");
    return (unsigned)fmin(count, ceil(fmin(least_limit("cpu.max"), version_1)));
}

uint64_t machine_memory_bytes(void) {
    double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double version_1 = read_limit("/memory", "memory.limit_in_bytes");
    return (uint64_t)fmin(physical, fmin(least_limit("memory.max"), version_1));
}
