// Writes one row of what this kernel was told and where it runs.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "on_include_path.h"

void kernel_main() {
    constexpr uint32_t semaphore = get_compile_time_arg_val(0);
    const auto seen = TensorAccessor(TensorAccessorArgs<1>(), get_common_arg_val<uint32_t>(0));

    auto* row = reinterpret_cast<volatile uint32_t*>(get_write_ptr(ROW_CB));
    row[0] = get_named_compile_time_arg_val("answer");
    row[1] = TERM;
#ifdef LEFT_OUT
    row[2] = 1;
#else
    row[2] = 0;
#endif
    row[3] = get_common_arg_val<uint32_t>(1);
    row[4] = *reinterpret_cast<volatile uint32_t*>(get_semaphore(semaphore));
    row[5] = kFromIncludePath;
    row[6] = my_x[noc_index] == get_arg_val<uint32_t>(1) && my_y[noc_index] == get_arg_val<uint32_t>(2);
#ifdef COMPILE_FOR_BRISC
    row[7] = 1;
#else
    row[7] = 0;
#endif
    row[8] = noc_index;
    row[9] = *reinterpret_cast<volatile uint32_t*>(get_read_ptr(2));
    row[10] = get_absolute_logical_x();
    row[11] = get_absolute_logical_y();
    row[12] = get_write_ptr(ROW_CB);
    noc_async_write(get_write_ptr(ROW_CB), seen.get_noc_addr(get_arg_val<uint32_t>(0)), 64);
    noc_async_write_barrier();
}
