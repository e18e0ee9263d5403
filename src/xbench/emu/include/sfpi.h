// SFPI, the C++ in which kernels program the vector unit.
#pragma once

#include "ckernel.h"
#include "xbench/vector/conditions.h"
#include "xbench/vector/conversions.h"
#include "xbench/vector/library.h"
#include "xbench/vector/registers.h"
#include "xbench/vector/tables.h"

// tt-metal's own writes to a configuration register, and the emulator has none.
#define init_prng_seed ::xbench::vector::seed
