// Reads this core's tile of `a`. The first core reads `b`, and multicasts it once the others have room.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t kBytes = get_tile_size(0), kOthers = 2;
    constexpr auto a_args = TensorAccessorArgs<0>();
    constexpr auto b_args = TensorAccessorArgs<a_args.next_compile_time_args_offset()>();
    const auto common = [](int index) { return get_common_arg_val<uint32_t>(index); };
    const auto flag = [](uint32_t address) { return reinterpret_cast<volatile uint32_t*>(address); };
    const uint32_t core = get_arg_val<uint32_t>(0), ready = get_semaphore(0), arrived = get_semaphore(1);

    cb_reserve_back(0, 1);
    cb_reserve_back(1, 1);
    const uint32_t shared = get_write_ptr(1);
    noc_async_read(TensorAccessor(a_args, common(0), kBytes).get_noc_addr(core), get_write_ptr(0), kBytes);
    if (core == 0) noc_async_read(TensorAccessor(b_args, common(1), kBytes).get_noc_addr(0), shared, kBytes);
    noc_async_read_barrier();
    if (core == 0) {
        const uint64_t others = get_noc_multicast_addr(common(4), common(5), common(6), common(7), 0);
        noc_semaphore_wait(flag(ready), kOthers);
        noc_async_write_multicast(shared, others | shared, kBytes, kOthers);
        noc_semaphore_set(flag(arrived), 1);
        noc_semaphore_set_multicast(arrived, others | arrived, kOthers);
        noc_async_write_barrier();
    } else {
        noc_semaphore_inc(get_noc_addr(common(2), common(3), ready), 1);
        noc_semaphore_wait(flag(arrived), 1);
        noc_async_atomic_barrier();
    }
    cb_push_back(0, 1);
    cb_push_back(1, 1);
}
