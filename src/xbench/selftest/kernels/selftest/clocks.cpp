#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto arg = [](int index) { return get_common_arg_val<uint32_t>(index); };
    const auto word = [](uint32_t address) { return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address); };
    const uint32_t number = get_arg_val<uint32_t>(0), cores = arg(1);
    const uint32_t arrived = get_semaphore(0), go = get_semaphore(1);

    noc_semaphore_inc(get_noc_addr(arg(2), arg(3), arrived), 1);
    if (number == 0) {
        noc_semaphore_wait(word(arrived), cores);
        const uint64_t everyone = get_noc_multicast_addr(arg(2), arg(3), arg(4), arg(5), go);
        noc_semaphore_set_multicast_loopback_src(arrived, everyone, cores);
    }
    noc_semaphore_wait(word(go), cores);
    word(arg(0))[0] = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L);
    word(arg(0))[1] = number;
    noc_async_full_barrier();
}
