// Compile-time, named, runtime and common args.
#pragma once

#include "xbench/trap.h"

template <typename T, typename... Values>
XBENCH_API constexpr std::array<T, sizeof...(Values)> make_array(Values... values) {
    return {static_cast<T>(values)...};
}

constexpr std::array<uint32_t, XBENCH_COMPILE_ARG_COUNT> kernel_compile_time_args = {KERNEL_COMPILE_TIME_ARGS};

template <uint32_t Index>
XBENCH_API constexpr uint32_t get_ct_arg() {
    static_assert(Index < XBENCH_COMPILE_ARG_COUNT, "the kernel reads a compile-time arg past those in compile_args");
    return std::integral_constant < uint32_t, Index<XBENCH_COMPILE_ARG_COUNT ? kernel_compile_time_args[Index] : 0>();
}

// A macro, so that the index may be written as a function's argument.
#define get_compile_time_arg_val(index) get_ct_arg<(index)>()

namespace xbench {

struct NamedArg {
    std::string_view name;
    uint32_t value;
};
constexpr std::initializer_list<NamedArg> kNamedArgs = {XBENCH_NAMED_ARGS};

// Not constexpr, so that a constant expression that reaches it is an error, which the toolchain rewords.
XBENCH_API void no_such_named_arg() { trap<Trap::kAssertFailed>("this name is among the kernel's named_args"); }

}  // namespace xbench

XBENCH_API constexpr uint32_t get_named_compile_time_arg_val(std::string_view name) {
#pragma unroll
    for (const xbench::NamedArg& arg : xbench::kNamedArgs) {
        if (arg.name == name) return arg.value;
    }
    xbench::no_such_named_arg();
    return 0;
}

// Unchecked, since kernels take the address of a list that may be empty.
XBENCH_API uintptr_t get_arg_addr(int index) { return xbench_context.args + 4 * index; }
XBENCH_API uintptr_t get_common_arg_addr(int index) { return xbench_context.common_args + 4 * index; }

template <typename T>
XBENCH_API T get_arg_val(int index) {
    static_assert(sizeof(T) == 4, "a runtime arg is four bytes");
    return *reinterpret_cast<T*>(xbench::look_up<xbench::Trap::kArgAddress>(index));
}

template <typename T>
XBENCH_API T get_common_arg_val(int index) {
    static_assert(sizeof(T) == 4, "a common arg is four bytes");
    return *reinterpret_cast<T*>(xbench::look_up<xbench::Trap::kCommonArgAddress>(index));
}
