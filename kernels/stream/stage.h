// What the stream's three kernels share.
#pragma once

#include <cstdint>

constexpr uint32_t kInputs = 0, kResults = 1;
constexpr uint32_t kTileBytes = 2048;
constexpr uint32_t kBlock = get_named_compile_time_arg_val("block");
constexpr uint32_t kNops = get_named_compile_time_arg_val("nops");
constexpr bool kWorks = get_named_compile_time_arg_val("works");

// Calls `body` with each block's first tile and its count. The last block may be short, but has all its pages.
template <typename Body>
inline __attribute__((always_inline)) void for_each_block(Body body) {
    asm volatile(".rept %0\nnop\n.endr" : : "i"(kNops));
    const uint32_t tiles = get_arg_val<uint32_t>(0);
    for (uint32_t done = 0; done < tiles; done += kBlock) body(done, tiles - done < kBlock ? tiles - done : kBlock);
}
