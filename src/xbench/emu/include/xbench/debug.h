// Assertions, prints and profiler zones. On the emulator they are always compiled in.
#pragma once

#include "xbench/trap.h"

#define ASSERT(condition, ...)                                  \
    (__builtin_expect(static_cast<bool>(condition), 1) ? void() \
                                                       : ::xbench::trap<::xbench::Trap::kAssertFailed>(#condition))
#define ASSERT_ENABLED 1

// The watcher's breadcrumbs. The emulator's reports give the line instead.
#define WAYPOINT(name) void()
XBENCH_API void RISC_POST_HEARTBEAT(uint32_t&) {}
#define WATCHER_RING_BUFFER_PUSH(value) void(sizeof(value))

// Marks 16 bits to be printed as a bfloat16.
struct bf16_t {
    uint16_t val;
    XBENCH_API bf16_t(uint16_t bits) : val(bits) {}
};

namespace xbench {

XBENCH_API void print_bits(abi::PrintKind kind, uint64_t bits) { trap<Trap::kPrintValue>(kind, bits, bits >> 32); }

template <typename T>
XBENCH_API void print_value(T value) {
    using enum abi::PrintKind;
    if constexpr (std::is_same_v<T, bool>) {
        print_bits(kBool, value);
    } else if constexpr (std::is_same_v<T, char>) {
        print_bits(kChar, value);
    } else if constexpr (std::is_same_v<T, float>) {
        print_bits(kFloat, __builtin_bit_cast(uint32_t, value));
    } else if constexpr (std::is_same_v<T, double>) {
        print_bits(kDouble, __builtin_bit_cast(uint64_t, value));
    } else if constexpr (std::is_same_v<T, bf16_t>) {
        print_bits(kFloat, uint32_t{value.val} << 16);
    } else if constexpr (std::is_convertible_v<T, const char*>) {
        print_bits(kText, word(value));
    } else if constexpr (std::is_pointer_v<T>) {
        print_bits(kUnsigned, word(value));
    } else if constexpr (std::is_enum_v<T>) {
        print_value(static_cast<std::underlying_type_t<T>>(value));
    } else {
        static_assert(std::is_integral_v<T>, "on the emulator, DPRINT takes numbers, enums, pointers and text");
        print_bits(std::is_signed_v<T> ? kSigned : kUnsigned, value);
    }
}

template <typename... Values>
XBENCH_API void print(const char* format, Values... values) {
    (print_value(values), ...);
    trap<Trap::kPrint>(format);
}

template <bool Active = true>
struct Zone {
    XBENCH_API explicit Zone(const char* name) {
        if (Active) trap<Trap::kZoneBegin>(name);
    }
    XBENCH_API ~Zone() {
        if (Active) trap<Trap::kZoneEnd>();
    }
};

XBENCH_API void mark(const char* name, uint64_t value) { trap<Trap::kMark>(name, value, value >> 32); }

}  // namespace xbench

#define DEVICE_PRINT(...) ::xbench::print(__VA_ARGS__)
#define XBENCH_PRINT_IF(condition, ...) ((condition) ? DEVICE_PRINT(__VA_ARGS__) : void())
#define DEVICE_PRINT_DATA0(...) XBENCH_PRINT_IF(XBENCH_NOC == 0, __VA_ARGS__)
#define DEVICE_PRINT_DATA1(...) XBENCH_PRINT_IF(XBENCH_NOC == 1, __VA_ARGS__)
// One processor stands for all three compute threads.
#define DEVICE_PRINT_UNPACK(...) XBENCH_PRINT_IF(XBENCH_NOC < 0, __VA_ARGS__)
#define DEVICE_PRINT_MATH DEVICE_PRINT_UNPACK
#define DEVICE_PRINT_PACK DEVICE_PRINT_UNPACK
#define DPRINT(...) DEVICE_PRINT(__VA_ARGS__)
#define DPRINT_DATA0 DEVICE_PRINT_DATA0
#define DPRINT_DATA1 DEVICE_PRINT_DATA1
#define DPRINT_UNPACK DEVICE_PRINT_UNPACK
#define DPRINT_MATH DEVICE_PRINT_MATH
#define DPRINT_PACK DEVICE_PRINT_PACK

#define XBENCH_JOIN_NOW(left, right) left##right
#define XBENCH_JOIN(left, right) XBENCH_JOIN_NOW(left, right)
#define DeviceZoneScopedNIf(name, active) ::xbench::Zone<(active)> XBENCH_JOIN(xbench_zone_, __COUNTER__)(name)
#define DeviceZoneScopedN(name) DeviceZoneScopedNIf(name, true)
#define DeviceZoneScopedSumN1(name) DeviceZoneScopedN(name)
#define DeviceZoneScopedSumN2(name) DeviceZoneScopedN(name)
#define DeviceTimestampedData(name, value) ::xbench::mark(name, value)
#define DeviceRecordEvent(id) ::xbench::mark("event", id)
