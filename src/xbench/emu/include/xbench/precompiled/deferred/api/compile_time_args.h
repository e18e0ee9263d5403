// Stands for the tree's file while headers are precompiled. That one follows in each kernel, with the definitions.
#pragma once

#include <array>
#include <cstdint>

template <class T, class... Ts>
constexpr std::array<T, sizeof...(Ts)> make_array(Ts... values);

template <uint32_t Idx>
constexpr uint32_t get_ct_arg();

#define get_compile_time_arg_val(arg_idx) get_ct_arg<arg_idx>()

extern const uint32_t xbench_compile_args[];
#define kernel_compile_time_args xbench_compile_args
