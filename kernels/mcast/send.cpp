// Sends one block of L1 to the same address on other cores, following the host's plan.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "common/multicast.h"

void kernel_main() {
    const uint32_t source = get_arg_val<uint32_t>(0);
    const uint32_t destination = get_arg_val<uint32_t>(1);
    const uint32_t bytes = get_arg_val<uint32_t>(2);
    const uint32_t send_count = get_arg_val<uint32_t>(3);

    for (uint32_t send = 0, slot = 4; send < send_count; ++send, slot += Rectangle::kArgs + 1) {
        const Rectangle to = Rectangle::from_args(slot);
        const bool to_sender = get_arg_val<uint32_t>(slot + Rectangle::kArgs);
        if (to.cores == 1) {
            noc_async_write(source, get_noc_addr(to.min_x, to.min_y, destination), bytes);
        } else if (to_sender) {
            noc_async_write_multicast_loopback_src(source, to.multicast_address(destination), bytes, to.cores);
        } else {
            noc_async_write_multicast(source, to.multicast_address(destination), bytes, to.cores);
        }
    }
    noc_async_write_barrier();
}
