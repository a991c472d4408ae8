#include "server/worker/command/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, HEAP_BYTES = 64 << 20, OWN_MAPPING_BYTES = 16 << 20 };

/* Takes up the heap below its first huge page, and is never touched. */
static void *volatile filler;

void heap_prepare(void) {
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);
    mallopt(M_TOP_PAD, HEAP_BYTES);
    char *start = sbrk(0);
    filler = malloc(HUGE_PAGE); /* more than the heap has, so it grows by the padding */
    char *first_page = start + (-(uintptr_t)start & (HUGE_PAGE - 1)), *end = sbrk(0);
    if (end > first_page)
        madvise(first_page, end - first_page, MADV_HUGEPAGE);
}
