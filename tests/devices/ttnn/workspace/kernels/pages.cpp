// Copies every page of src to dst, its bytes to a row of raw, and its number and place to a row of places.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr auto src_args = TensorAccessorArgs<0>();
    constexpr auto dst_args = TensorAccessorArgs<src_args.next_compile_time_args_offset()>();
    constexpr auto raw_args = TensorAccessorArgs<dst_args.next_compile_time_args_offset()>();
    constexpr auto places_args = TensorAccessorArgs<raw_args.next_compile_time_args_offset()>();
    const uint32_t src_address = get_common_arg_val<uint32_t>(0);
    const auto src = TensorAccessor(src_args, src_address);
    const auto dst = TensorAccessor(dst_args, get_common_arg_val<uint32_t>(1));
    const auto raw = TensorAccessor(raw_args, get_common_arg_val<uint32_t>(2));
    const auto places = TensorAccessor(places_args, get_common_arg_val<uint32_t>(3));
    const uint32_t pages = get_arg_val<uint32_t>(0);
    const uint32_t page_bytes = get_arg_val<uint32_t>(1);

    auto* place = reinterpret_cast<volatile uint32_t*>(get_write_ptr(1));
    for (uint32_t page = 0; page < pages; ++page) {
        const uint64_t source = src.get_noc_addr(page);
        place[0] = page;
        place[1] = static_cast<uint32_t>(source) - src_address;
#ifdef IN_L1
        place[2] = source >> 32;
#endif
        noc_async_read(source, get_write_ptr(0), page_bytes);
        noc_async_read_barrier();
        noc_async_write(get_write_ptr(0), dst.get_noc_addr(page), page_bytes);
        noc_async_write(get_write_ptr(0), raw.get_noc_addr(page), page_bytes);
        noc_async_write(get_write_ptr(1), places.get_noc_addr(page), 16);
        noc_async_write_barrier();
    }
}
