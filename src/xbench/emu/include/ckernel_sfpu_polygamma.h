// tt-metal's file has an attribute in a place where only GCC takes one.
#pragma once

#include "ckernel_sfpu_recip.h"

#define __attribute__(...)
#include_next "ckernel_sfpu_polygamma.h"
#undef __attribute__
