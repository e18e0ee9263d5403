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

// libc++ leaves the plain sort of built-in types to its compiled library, which kernels do not have.
template <class Compare, class Iterator>
__attribute__((always_inline)) inline void std::__sort(Iterator first, Iterator last, Compare) {
    std::sort(first, last, [](const auto& left, const auto& right) { return left < right; });
}
