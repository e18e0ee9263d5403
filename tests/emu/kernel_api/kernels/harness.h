// What the kernels of test_calls.py share. Each expect() reports its outcome under its line number.
#pragma once

#include <cstdint>

#include "api/dataflow/dataflow_api.h"

constexpr uint32_t kWords = 64, kPage = 4 * kWords, kLines = 256;
constexpr uint32_t kScratchCb = 0, kReportCb = 1, kFifoCb = 2, kTileCb = 3;
constexpr uint32_t kCores = 3;  // in a row

constexpr auto kDramArgs = TensorAccessorArgs<0>();
constexpr auto kL1Args = TensorAccessorArgs<kDramArgs.next_compile_time_args_offset()>();
constexpr auto kShardedArgs = TensorAccessorArgs<kL1Args.next_compile_time_args_offset()>();
constexpr auto kReportArgs = TensorAccessorArgs<kShardedArgs.next_compile_time_args_offset()>();

inline uint32_t dram_address() { return get_common_arg_val<uint32_t>(0); }
inline uint32_t l1_address() { return get_common_arg_val<uint32_t>(1); }
inline auto dram() { return TensorAccessor(kDramArgs, dram_address()); }
inline auto l1() { return TensorAccessor(kL1Args, l1_address(), kPage); }
// 6x3 pages in shards of 4x1, on 3x2 cores.
inline auto sharded() { return TensorAccessor(kShardedArgs, get_common_arg_val<uint32_t>(2)); }

inline uint32_t me() { return get_arg_val<uint32_t>(0); }
inline uint32_t x_of(uint32_t core) { return get_common_arg_val<uint32_t>(5 + core); }
inline uint32_t row_y() { return get_common_arg_val<uint32_t>(4); }
inline uint64_t on(uint32_t core, uint32_t address) { return get_noc_addr(x_of(core), row_y(), address); }
// In the order that this kernel's NoC wants a multicast's corners.
inline uint32_t start_x(uint32_t first) { return x_of(noc_index == 0 ? first : kCores - 1); }
inline uint32_t end_x(uint32_t first) { return x_of(noc_index == 0 ? kCores - 1 : first); }
inline uint64_t cores_from(uint32_t first, uint32_t address) {
    return get_noc_multicast_addr(start_x(first), row_y(), end_x(first), row_y(), address);
}

inline uint32_t slot(uint32_t number) { return get_write_ptr(kScratchCb) + number * kPage; }
inline volatile uint32_t* words(uint32_t address) { return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address); }

// Word i of page p is 1000 p + i, in every tensor.
__attribute__((noinline)) inline bool holds(uint32_t address, uint32_t page, uint32_t count = kWords,
                                            uint32_t from = 0) {
    invalidate_l1_cache();
    for (uint32_t i = 0; i < count; ++i) {
        if (words(address)[i] != 1000 * page + from + i) return false;
    }
    return true;
}

__attribute__((noinline)) inline uint32_t filled(uint32_t number, uint32_t page) {
    for (uint32_t i = 0; i < kWords; ++i) words(slot(number))[i] = 1000 * page + i;
    return slot(number);
}

// Reads a page back, through the last slot.
__attribute__((noinline)) inline bool is_at(uint64_t address, uint32_t page, uint32_t count = kWords) {
    const uint32_t copy = filled(31, 999);
    noc_async_read(address, copy, kPage);
    noc_async_read_barrier();
    return holds(copy, page, count);
}

__attribute__((noinline)) inline void expect(bool passed, uint32_t line = __builtin_LINE()) {
    reinterpret_cast<volatile uint8_t*>(get_write_ptr(kReportCb))[line] |= passed ? 1 : 2;
}

// Every core comes here before any goes on. It takes semaphore 0.
inline void meet() {
    static uint32_t arrivals = 0;
    arrivals += kCores;
    for (uint32_t core = 0; core < kCores; ++core) noc_semaphore_inc(on(core, get_semaphore(0)), 1);
    noc_async_atomic_barrier();
    noc_semaphore_wait_min(words(get_semaphore(0)), arrivals);
}

void test();

void kernel_main() {
    for (uint32_t i = 0; i < kLines / 4; ++i) words(get_write_ptr(kReportCb))[i] = 0;
    test();
    noc_async_write_page(me(), TensorAccessor(kReportArgs, get_common_arg_val<uint32_t>(3)), get_write_ptr(kReportCb));
    noc_async_write_barrier();
}
