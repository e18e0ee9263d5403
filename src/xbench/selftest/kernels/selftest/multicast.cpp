#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto arg = [](int index) { return get_arg_val<uint32_t>(index); };
    const uint64_t rectangle = get_noc_multicast_addr(arg(4), arg(5), arg(6), arg(7), arg(1));
    noc_async_write_multicast(arg(0), rectangle, arg(2), arg(3));
    noc_async_write_barrier();
}
