// The vector unit's functions of tile registers: tt-metal's own if they are at hand, and otherwise the emulator's.
#pragma once

#include "api/compute/tile_move_copy.h"

#ifdef XBENCH_TT_METAL
#include_next <api/compute/compute_kernel_api.h>
#else
#include "xbench/vector/built_in.h"
#include "xbench/vector/lacking.h"
#include "xbench/vector/wrappers.h"
#endif
#include "xbench/vector/older_wrappers.h"
