// The standard headers that tt-metal makes visible to every kernel. This file is precompiled.
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
