// Copies between the pages of a tensor and one range of this core's L1, or of each DRAM bank.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

constexpr uint32_t kBufferBytes = 1024;

void kernel_main() {
    const auto arg = [](int index) { return get_common_arg_val<uint32_t>(index); };
    const auto pages = TensorAccessor(TensorAccessorArgs<0>(), arg(0), arg(1));
    const uint32_t address = arg(2), bytes = arg(3);
    const bool is_write = arg(4), in_dram = arg(5), is_direct = arg(6);
    const uint32_t buffer = (get_common_arg_addr(7) + 63) / 64 * 64;

    const auto transfer = [](bool is_read, uint64_t remote, uint32_t local, uint32_t size) {
        is_read ? noc_async_read(remote, local, size) : noc_async_write(local, remote, size);
        noc_async_read_barrier();
        noc_async_write_barrier();
    };
    // The NoC cannot reach an unaligned address, and the watcher forbids it the firmware's own L1.
    const auto copy = [](uint32_t from, uint32_t to, uint32_t size) {
        const auto source = reinterpret_cast<volatile uint32_t*>(from),
                   target = reinterpret_cast<volatile uint32_t*>(to);
        for (uint32_t word = 0; word < size / 4; ++word) target[word] = source[word];
        static_cast<void>(target[size / 4 - 1]);  // reading it back makes sure that the NoC finds it in L1
    };

    const uint32_t first = get_arg_val<uint32_t>(0);
    if (is_direct) return transfer(is_write, pages.get_noc_addr(first), address, bytes);
    for (uint32_t row = first; row < first + get_arg_val<uint32_t>(1); ++row) {
        for (uint32_t done = 0; done < bytes; done += kBufferBytes) {
            const uint32_t size = bytes - done < kBufferBytes ? bytes - done : kBufferBytes;
            if (is_write) transfer(true, pages.get_noc_addr(row, done), buffer, size);
            if (in_dram) {
                transfer(!is_write, get_noc_addr_from_bank_id<true>(row, address + done), buffer, size);
            } else {
                is_write ? copy(buffer, address + done, size) : copy(address + done, buffer, size);
            }
            if (!is_write) transfer(false, pages.get_noc_addr(row, done), buffer, size);
        }
    }
}
