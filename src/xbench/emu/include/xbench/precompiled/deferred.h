// What the headers in deferred/ have only declared. It follows the kernel's compile-time args.
#undef kernel_compile_time_args
#include "api/compile_time_args.h"
#include "chlkc_descriptors.h"

constexpr uint32_t xbench_compile_args[] = {KERNEL_COMPILE_TIME_ARGS};
