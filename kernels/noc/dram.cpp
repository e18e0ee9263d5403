// Reads or writes a tensor that has one page in each DRAM bank, starting from this core's own.
#include "noc/harness.h"

constexpr bool kInterleaved = get_named_compile_time_arg_val("interleaved");
constexpr uint32_t kBanks = get_named_compile_time_arg_val("banks");
constexpr uint32_t kScratchCb = 0;

// Every issuer counts itself in on the first, and reads the count until it is full. Tenstorrent's measurements start
// this way, and the spread with which the cores leave is part of them.
void meet(uint32_t issuers) {
    const uint64_t count = get_noc_addr(get_common_arg_val<uint32_t>(Args::kFirstTarget),
                                        get_common_arg_val<uint32_t>(Args::kFirstTarget + 1), get_semaphore(0));
    const uint32_t seen = get_write_ptr(kScratchCb);
    noc_semaphore_inc(count, 1);
    noc_async_atomic_barrier();
    do {
        noc_async_read(count, seen, sizeof(uint32_t));
        noc_async_read_barrier();
    } while (*words_at(seen) < issuers);
}

void kernel_main() {
    const Args args;
    const auto pages = TensorAccessor(TensorAccessorArgs<0>(), args.remote);
    uint32_t page = args.number % kBanks;
    meet(args.issuers);

    timed(args, [&] {
        for (uint32_t left = args.transactions; left > 0; --left) {
            const uint32_t local = args.local + page * args.bytes;
            if constexpr (kReads) {
                noc_async_read(pages.get_noc_addr(page), local, args.bytes);
            } else {
                noc_async_write(local, pages.get_noc_addr(page), args.bytes);
            }
            if (kInterleaved && ++page == kBanks) {
                page = 0;
            }
        }
    });
}
