// The start of every kernel, and the few library routines that compilers call unasked.
// Anything else, such as soft-float, comes from zig's compiler-rt, which is slow to build and so built on demand.

#include <stddef.h>

#include "xbench/trap.h"

using namespace xbench::abi;
using Constructor = void (*)();
using Word = uint32_t;

extern "C" {

extern const Constructor xbench_constructors[], xbench_constructors_end[];
void xbench_main();

void xbench_run() {
    for (const Constructor* each = xbench_constructors; each != xbench_constructors_end; ++each) (*each)();
    xbench_main();
    xbench::trap<xbench::Trap::kExit>();
}

// Weak, as the firmware's symbols are on a card.
#define XBENCH_SYMBOL(name, value) asm(".weak " #name "\n.set " #name ", %0 & 0xFFFFFFFF" ::"i"(value));
#define XBENCH_VARIABLE(type, name, size) XBENCH_SYMBOL(name, kFirmwareBase + offsetof(Firmware, name))

// It also gives the linker the memory map.
__attribute__((naked)) void _start() {
    XBENCH_SYMBOL(xbench_code_base, kCodeBase)
    XBENCH_SYMBOL(xbench_code_bytes, kCodeBytes)
    XBENCH_SYMBOL(xbench_ram_base, kRamBase)
    XBENCH_SYMBOL(xbench_ram_end, kFirmwareBase)
    XBENCH_SYMBOL(__instrn_buffer, kPushAddress)
    XBENCH_FIRMWARE_VARIABLES(XBENCH_VARIABLE)
    // As on a card, one instruction reaches the firmware's variables and the nearest statics from gp.
    XBENCH_SYMBOL(__global_pointer$, (kFirmwareBase + sizeof(Firmware) + 63) / 64 * 64 - 2048)
    asm(".option push\n.option norelax\n"
        "lla gp, __global_pointer$\n"
        "lla sp, xbench_stack_top\n"
        ".option pop\n"
        "j xbench_run");
}

// Weak, so that a kernel may bring its own.
__attribute__((weak)) void* memcpy(void* to, const void* from, size_t bytes) {
    auto* target = static_cast<char*>(to);
    auto* source = static_cast<const char*>(from);
    char* const end = target + bytes;
    if ((xbench::word(to) | xbench::word(from)) % sizeof(Word) == 0) {
        for (char* const words_end = end - bytes % sizeof(Word); target != words_end;
             target += sizeof(Word), source += sizeof(Word)) {
            *reinterpret_cast<Word*>(target) = *reinterpret_cast<const Word*>(source);
        }
    }
    while (target != end) *target++ = *source++;
    return to;
}

__attribute__((weak)) void* memmove(void* to, const void* from, size_t bytes) {
    if (xbench::word(to) - xbench::word(from) >= bytes) [[clang::musttail]]
        return memcpy(to, from, bytes);
    while (bytes-- > 0) static_cast<char*>(to)[bytes] = static_cast<const char*>(from)[bytes];
    return to;
}

__attribute__((weak)) void* memset(void* to, int value, size_t bytes) {
    auto* target = static_cast<uint8_t*>(to);
    uint8_t* const end = target + bytes;
    if (xbench::word(to) % sizeof(Word) == 0) {
        for (uint8_t* const words_end = end - bytes % sizeof(Word); target != words_end; target += sizeof(Word)) {
            *reinterpret_cast<Word*>(target) = static_cast<uint8_t>(value) * 0x01010101u;
        }
    }
    while (target != end) *target++ = value;
    return to;
}

__attribute__((weak)) int memcmp(const void* left, const void* right, size_t bytes) {
    for (size_t i = 0; i < bytes; ++i) {
        if (int difference = static_cast<const uint8_t*>(left)[i] - static_cast<const uint8_t*>(right)[i])
            return difference;
    }
    return 0;
}

__attribute__((weak)) int bcmp(const void* left, const void* right, size_t bytes) { return memcmp(left, right, bytes); }

__attribute__((weak)) size_t strlen(const char* text) {
    size_t length = 0;
    while (text[length]) ++length;
    return length;
}

// What <cassert> and abort() end in.
void __assert_fail(const char* condition, const char*, int, const char*) {
    xbench::trap<xbench::Trap::kAssertFailed>(condition);
    __builtin_trap();
}
void abort() { __assert_fail("abort() is not called", nullptr, 0, nullptr); }
void __cxa_pure_virtual() { abort(); }
}

// A compute thread's firmware has these.
namespace ckernel {
__attribute__((weak)) uint32_t cfg_state_id, dest_offset_id;
__attribute__((weak)) volatile uint32_t* reg_base = reinterpret_cast<volatile uint32_t*>(0xFFB1'0000);
}  // namespace ckernel

// Where libc++ would throw, as in std::array::at.
namespace std::inline __1 {
void __libcpp_verbose_abort(const char*, ...) noexcept {
    __assert_fail("the standard library finds nothing out of range or missing", nullptr, 0, nullptr);
}
}  // namespace std::inline __1

// A virtual destructor names this, though a kernel has no heap.
__attribute__((weak)) void operator delete(void*, size_t) noexcept {}
