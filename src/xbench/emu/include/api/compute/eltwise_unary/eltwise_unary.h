// What a kernel needs in order to run vector code of its own on the tiles that it has copied in.
#pragma once

#include "api/compute/tile_move_copy.h"
#include "llk_math_eltwise_unary_sfpu_init.h"
#include "xbench/vector/older_wrappers.h"
