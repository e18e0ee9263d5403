// Reads this core's share of the pages, adds a number to every word, and writes them out.
#include <algorithm>
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t batch = get_named_compile_time_arg_val("batch");
    constexpr uint32_t page_bytes = get_named_compile_time_arg_val("page_bytes");
    constexpr auto src_args = TensorAccessorArgs<0>();
    constexpr auto dst_args = TensorAccessorArgs<src_args.next_compile_time_args_offset()>();
    const auto src = TensorAccessor(src_args, get_common_arg_val<uint32_t>(0), page_bytes);
    const auto dst = TensorAccessor(dst_args, get_common_arg_val<uint32_t>(1), page_bytes);
    const uint32_t addend = get_common_arg_val<uint32_t>(2);
    const uint32_t first = get_arg_val<uint32_t>(0);
    const uint32_t end = first + get_arg_val<uint32_t>(1);

    const uint32_t scratch = get_write_ptr(0);
    auto* words = reinterpret_cast<volatile uint32_t*>(scratch);
    for (uint32_t page = first; page < end; page += batch) {
        const uint32_t count = std::min(batch, end - page);
        for (uint32_t i = 0; i < count; ++i)
            noc_async_read(src.get_noc_addr(page + i), scratch + i * page_bytes, page_bytes);
        noc_async_read_barrier();
        for (uint32_t i = 0; i < count * page_bytes / 4; ++i) words[i] = words[i] + addend;
        for (uint32_t i = 0; i < count; ++i)
            noc_async_write(scratch + i * page_bytes, dst.get_noc_addr(page + i), page_bytes);
        noc_async_write_barrier();
    }
}
