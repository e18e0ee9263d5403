// The standard headers that tt-metal makes visible to every kernel. This file is precompiled.
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// Tenstorrent's compiler makes uint32_t an unsigned long, so kernels written for it may say std::min(count, 8ul).
namespace std {
constexpr uint32_t min(same_as<unsigned> auto left, same_as<unsigned long> auto right) {
    return right < left ? right : left;
}
constexpr uint32_t max(same_as<unsigned> auto left, same_as<unsigned long> auto right) {
    return left < right ? right : left;
}
constexpr uint32_t min(same_as<unsigned long> auto left, same_as<unsigned> auto right) { return min(right, left); }
constexpr uint32_t max(same_as<unsigned long> auto left, same_as<unsigned> auto right) { return max(right, left); }
}  // namespace std

// libc++ leaves the plain sort of built-in types to its compiled library, which kernels do not have.
template <class Compare, class Iterator>
__attribute__((always_inline)) inline void std::__sort(Iterator first, Iterator last, Compare) {
    std::sort(first, last, [](const auto& left, const auto& right) { return left < right; });
}
