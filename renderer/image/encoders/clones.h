#pragma once

/* On x86-64, compiles a function and all that it calls once more with this feature, and lets the
 * loader choose. For integer code, whose results cannot differ. */
#if defined(__x86_64__) && !defined(__clang__)
#define ALSO_FOR(feature) __attribute__((target_clones(feature, "default"), flatten))
#else
#define ALSO_FOR(feature)
#endif
