// What the tree includes before every reader and writer.
// clang-format off
#include "xbench/std.h"
#include "xbench/trap.h"

#include "risc_common.h"
#include "tensix.h"
#include "tensix_types.h"
#include "noc.h"
#include "noc_overlay_parameters.h"
#include "stream_io_map.h"
#include "c_tensix_core.h"
#include "noc_nonblocking_api.h"
#include "internal/firmware_common.h"
#include "api/dataflow/dataflow_api.h"
// The accessors name functions of this, which only GCC can tell to be unused.
#if __has_include("internal/tensor/generated_noc_addr.h")
#include "internal/tensor/generated_noc_addr.h"
#endif

#include "xbench/debug.h"
