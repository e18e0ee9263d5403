// As much of what every compute kernel includes as does not depend on its config.
// clang-format off
#include "xbench/std.h"
#include "xbench/trap.h"
#include "xbench/vector/calls.h"
#include "vector_abi.h"  // the tree has macros with the names of its opcodes

#include "internal/firmware_common.h"
#include "ckernel.h"
#include "ckernel_gpr_map.h"
#include "llk_param_structs.h"

using namespace ckernel;

#include "chlkc_descriptors.h"

#if defined(UCK_CHLKC_UNPACK)
#define TRISC_UNPACK
#elif defined(UCK_CHLKC_MATH)
#define TRISC_MATH
#else
#define TRISC_PACK
#endif

// On a card it is the kernel's source that includes these, perhaps after a #define that they test.
#if defined(XBENCH_LLK_LATER)
#elif defined(TRISC_UNPACK)
#include "llk_unpack_common_api.h"
#include "llk_io_unpack.h"
#elif defined(TRISC_MATH)
#include "ckernel_template.h"
#include "cmath_common.h"
#include "llk_math_common.h"
#include "sfpi.h"
#else
#include "llk_pack.h"
#include "llk_io_pack.h"
#include "sfpi.h"
#endif

#include "xbench/debug.h"
