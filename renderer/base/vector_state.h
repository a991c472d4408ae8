#pragma once

/* Call this after ISA-L's checksums, and after its inflate or deflate, which use them. Version 2.30
 * leaves the upper halves of the vector registers in use, and until they are cleared all SSE code,
 * scalar floating point included, runs at a fraction of its speed. */
static inline void clear_vector_state(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper" ::: "memory");
#endif
}
