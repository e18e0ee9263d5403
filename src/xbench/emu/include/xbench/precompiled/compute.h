// As much of what every compute kernel includes as does not depend on its args, CBs and config.
#include "vector_abi.h"
#include "xbench/std.h"
#include "xbench/trap.h"
// clang-format off
#include "internal/firmware_common.h"
#include "ckernel.h"
#include "ckernel_gpr_map.h"
#include "internal/debug/fw_debug.h"
#include "llk_param_structs.h"
#include "xbench/debug.h"
