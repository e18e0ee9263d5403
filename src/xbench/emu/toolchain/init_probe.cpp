// A kernel that only calls one init of the vector unit, to show what that sets.

#if COMPILE_FOR_TRISC == XBENCH_PROBED_THREAD
#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_unary/eltwise_unary.h"
#include XBENCH_PROBED_HEADER

void kernel_main() { XBENCH_PROBED_CALL; }
#else
void kernel_main() {}
#endif
