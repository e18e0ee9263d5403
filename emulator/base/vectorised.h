// Builds a function once for each width of the host's vectors. The widest that the host has is used.
#pragma once

// Loops over a tile's values or a vector's lanes are written for the compiler to vectorise, which for shifts takes
// AVX2. A function with this attribute must not throw: GCC takes its dispatcher never to. Nor may its results depend on
// whether a product is fused with a sum, which GCC does from version 12 on.
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__clang__)
#define XBENCH_VECTORISED
#elif __GNUC__ >= 12
#define XBENCH_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define XBENCH_VECTORISED [[gnu::target_clones("avx512f", "avx2", "default"), gnu::flatten]]
#endif
