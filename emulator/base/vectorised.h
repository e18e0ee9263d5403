// Builds a function once for each width of the host's vectors. The widest that the host has is used.
#pragma once

// Loops over a tile's values or a vector's lanes are written for the compiler to vectorise, which for shifts takes
// AVX2. A function with this attribute must not throw: GCC takes its dispatcher never to.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define XBENCH_VECTORISED [[gnu::target_clones("avx512f", "avx2", "default"), gnu::flatten]]
#else
#define XBENCH_VECTORISED
#endif
