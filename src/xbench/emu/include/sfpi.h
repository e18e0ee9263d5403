// SFPI, the C++ in which kernels program the vector unit.
#pragma once

#include "xbench/vector/conditions.h"
#include "xbench/vector/conversions.h"
#include "xbench/vector/library.h"
#include "xbench/vector/registers.h"
#include "xbench/vector/tables.h"
