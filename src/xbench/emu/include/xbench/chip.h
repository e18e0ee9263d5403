// The chip's constants and this core's place in it, under tt-metal's names. Those that differ between architectures are
// defined before any header, from Arch.macros() in hardware/arch.py.
#pragma once

#include "xbench/trap.h"

#define FORCE_INLINE inline __attribute__((always_inline))
#define tt_l1_ptr
#define tt_reg_ptr
using uint = unsigned int;

#define NUM_NOCS 2
#ifndef DRAM_ALIGNMENT  // until the recipe passes Arch.macros()
#define NUM_CIRCULAR_BUFFERS 64
#define MEM_L1_SIZE 1572864
#define L1_ALIGNMENT 16
#define DRAM_ALIGNMENT 64
#define LOG_BASE_2_OF_L1_ALIGNMENT 4
#define LOG_BASE_2_OF_DRAM_ALIGNMENT 6
#define NOC_WORD_BYTES 64
#define NOC_MAX_BURST_WORDS 256
#define NOC_MAX_BURST_SIZE 16384
#define XBENCH_BANK_OFFSETS 0, 0, 0, 0, 0, 0, 0, 0
#endif
#define NOC_L1_READ_ALIGNMENT_BYTES L1_ALIGNMENT
#define NOC_L1_WRITE_ALIGNMENT_BYTES L1_ALIGNMENT
#define NOC_DRAM_READ_ALIGNMENT_BYTES DRAM_ALIGNMENT
#define NOC_DRAM_WRITE_ALIGNMENT_BYTES L1_ALIGNMENT
#define NOC_MAX_TRANSACTION_ID 0xF
#define NOC_MAX_TRANSACTION_ID_COUNT 255
#define NOC_UNICAST_WRITE_VC 1
#define NOC_MULTICAST_WRITE_VC 4
#define MEM_L1_BASE 0
#define MEM_ZEROS_BASE (::xbench::abi::kZerosBase)
#define MEM_ZEROS_SIZE 512
#define RISCV_DEBUG_REG_WALL_CLOCK_L (::xbench::abi::kClockLow)
#define RISCV_DEBUG_REG_WALL_CLOCK_H (::xbench::abi::kClockHighLatched)
#define RISCV_DEBUG_REG_WALL_CLOCK_0 (::xbench::abi::kClockLow)
#define RISCV_DEBUG_REG_WALL_CLOCK_1 (::xbench::abi::kClockHigh)
#define RISCV_DEBUG_REG_WALL_CLOCK_1_AT (::xbench::abi::kClockHighLatched)

static_assert(MEM_ZEROS_SIZE == xbench::abi::kZerosBytes);
static_assert(NOC_UNICAST_WRITE_VC == xbench::abi::kUnicastChannel);
static_assert(NOC_MULTICAST_WRITE_VC == xbench::abi::kMulticastChannel);

// The values that kernels usually give a semaphore.
constexpr uint32_t INVALID = 0;
constexpr uint32_t VALID = 1;

enum ProgrammableCoreType { TENSIX = 0 };

constexpr auto& my_x = xbench_context.noc_x;
constexpr auto& my_y = xbench_context.noc_y;

XBENCH_API uint8_t get_absolute_logical_x() { return xbench_context.logical_x; }
XBENCH_API uint8_t get_absolute_logical_y() { return xbench_context.logical_y; }
XBENCH_API uint8_t get_relative_logical_x() { return xbench_context.relative_x; }
XBENCH_API uint8_t get_relative_logical_y() { return xbench_context.relative_y; }

// A kernel is a single thread.
XBENCH_API constexpr uint32_t get_num_threads() { return 1; }
XBENCH_API constexpr uint32_t get_my_thread_id() { return 0; }

XBENCH_API void invalidate_l1_cache() { asm volatile("fence" ::: "memory"); }

XBENCH_API void clobber_all_memory() { asm volatile("" ::: "memory"); }

XBENCH_API uint32_t reg_read(uint32_t address) { return *reinterpret_cast<volatile uint32_t*>(address); }
XBENCH_API uint32_t get_timestamp_32b() { return reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L); }
XBENCH_API uint64_t get_timestamp() {
    const uint32_t low = get_timestamp_32b();
    return uint64_t{reg_read(RISCV_DEBUG_REG_WALL_CLOCK_H)} << 32 | low;
}
XBENCH_API void riscv_wait(uint32_t cycles) { xbench::trap<xbench::Trap::kDelay>(cycles); }

struct c_tensix_core {
    XBENCH_API static uint64_t read_wall_clock() { return get_timestamp(); }
    XBENCH_API static uint32_t read_wall_clock_l() { return get_timestamp_32b(); }
};

XBENCH_API constexpr uint32_t align(uint32_t value, uint32_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}
XBENCH_API constexpr uint32_t align_power_of_2(uint32_t value, uint32_t multiple) {
    return (value + multiple - 1) & ~(multiple - 1);
}
XBENCH_API constexpr bool is_power_of_2(uint32_t value) { return __builtin_popcount(value) == 1; }

XBENCH_API uint32_t mulsi3(uint32_t left, uint32_t right) { return left * right; }
template <uint32_t Divisor>
XBENCH_API uint32_t udivsi3_const_divisor(uint32_t value) {
    return value / Divisor;
}
template <uint32_t Divisor>
XBENCH_API uint32_t umodsi3_const_divisor(uint32_t value) {
    return value % Divisor;
}

XBENCH_API void zero_l1_buf(uint32_t* words, uint32_t bytes) { std::fill_n(words, bytes / 4, 0); }
