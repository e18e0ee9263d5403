// Assertions, prints and profiler zones. The tree's are switched off, and these take their place.
#pragma once

#include "api/debug/assert.h"
#include "api/debug/device_print.h"
#include "api/debug/dprint.h"
#if __has_include("api/debug/kernel_profiler.hpp")
#include "api/debug/kernel_profiler.hpp"
#else
#include "tools/profiler/kernel_profiler.hpp"
#endif
#include "xbench/trap.h"

// Not defined, so that a print of a tile is refused only if a kernel can reach it.
extern "C" void xbench_prints_an_object();

namespace xbench {

template <abi::PrintKind kKind>
XBENCH_API void print_bits(uint64_t bits) {
    trap<Trap(static_cast<uint32_t>(Trap::kPrintValue) + static_cast<uint32_t>(kKind))>(bits, bits >> 32);
}

template <typename T>
XBENCH_API void print_value(T value) {
    using enum abi::PrintKind;
    if constexpr (std::is_same_v<T, bool>) {
        print_bits<kBool>(value);
    } else if constexpr (std::is_same_v<T, char>) {
        print_bits<kChar>(value);
    } else if constexpr (std::is_same_v<T, float>) {
        print_bits<kFloat>(__builtin_bit_cast(uint32_t, value));
    } else if constexpr (std::is_same_v<T, double>) {
        print_bits<kDouble>(__builtin_bit_cast(uint64_t, value));
    } else if constexpr (std::is_same_v<T, bf16_t>) {
        print_bits<kFloat>(uint32_t{value.val} << 16);
    } else if constexpr (std::is_convertible_v<T, const char*>) {
        print_bits<kText>(word(value));
    } else if constexpr (std::is_pointer_v<T>) {
        print_bits<kUnsigned>(word(value));
    } else if constexpr (std::is_enum_v<T>) {
        print_value(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::is_integral_v<T>) {
        print_bits<std::is_signed_v<T> ? kSigned : kUnsigned>(value);
    } else {
        xbench_prints_an_object();
    }
}

template <typename... Values>
XBENCH_API void print(const char* format, Values... values) {
    (print_value(values), ...);
    trap<Trap::kPrint>(format);
}

// What a card compiles out runs between these two, with the processor's clock stopped. The compiler takes the first for
// a branch that is hardly ever taken. So it lays that code out of line, and the rest can use none of its results.
XBENCH_API bool step_aside() {
    asm goto(".insn r %0, 0, %1, x0, x0, x0\n.word %l2"
             :
             : "i"(abi::kTrapOpcode), "i"(static_cast<uint32_t>(Trap::kStepAside))
             :
             : aside);
    return false;
aside:
    return true;
}

// A jump too, so that no later instruction is moved ahead of it.
XBENCH_API void step_back() {
    asm goto(".insn r %0, 0, %1, x0, x0, x0\n.word 0"
             :
             : "i"(abi::kTrapOpcode), "i"(static_cast<uint32_t>(Trap::kStepBack))
             :
             : back);
back:;
}

template <bool kActive>
struct Zone {
    XBENCH_API explicit Zone(const char* name) {
        if (kActive) trap<Trap::kZoneBegin>(name);
    }
    XBENCH_API ~Zone() {
        if (kActive) trap<Trap::kZoneEnd>();
    }
};

XBENCH_API void mark(const char* name, uint64_t value) {
    print_value(value);
    trap<Trap::kMark>(name);
}

}  // namespace xbench

// A card's compiler sees nothing of it, and so has no warnings.
// clang-format off
#define XBENCH_ASIDE(...)                                                                              \
    (_Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")             \
     (::xbench::step_aside() ? void(__VA_ARGS__) : void()), ::xbench::step_back() \
     _Pragma("clang diagnostic pop"))
// clang-format on

// The library's own assertions and zones stay off, as in a card's build.
#define XBENCH_IN_OWN_FILE (__builtin_strncmp(__FILE__, XBENCH_LIBRARY, sizeof(XBENCH_LIBRARY) - 1) != 0)

#undef ASSERT
#define ASSERT(condition, ...)                                \
    (!XBENCH_IN_OWN_FILE || __builtin_is_constant_evaluated() \
         ? void()                                             \
         : XBENCH_ASIDE(static_cast<bool>(condition) ? void() \
                                                     : ::xbench::trap<::xbench::Trap::kAssertFailed>(#condition)))

#undef DEVICE_PRINT
#define DEVICE_PRINT(...) XBENCH_ASIDE(::xbench::print(__VA_ARGS__))

#ifdef XBENCH_PRINTS_STREAMS
#include "xbench/print_stream.h"
#endif

#undef DeviceZoneScopedNIf
#undef DeviceZoneScopedN
#undef DeviceZoneScopedSumN1
#undef DeviceZoneScopedSumN2
#undef DeviceTimestampedData
#undef DeviceRecordEvent
#define XBENCH_JOIN_NOW(left, right) left##right
#define XBENCH_JOIN(left, right) XBENCH_JOIN_NOW(left, right)
#define DeviceZoneScopedNIf(name, active) \
    ::xbench::Zone<XBENCH_IN_OWN_FILE && (active)> XBENCH_JOIN(xbench_zone_, __COUNTER__)(name)
#define DeviceZoneScopedN(name) DeviceZoneScopedNIf(name, true)
#define DeviceZoneScopedSumN1(name) DeviceZoneScopedN(name)
#define DeviceZoneScopedSumN2(name) DeviceZoneScopedN(name)
#define DeviceTimestampedData(name, value) (XBENCH_IN_OWN_FILE ? XBENCH_ASIDE(::xbench::mark(name, value)) : void())
#define DeviceRecordEvent(id) DeviceTimestampedData("event", id)
