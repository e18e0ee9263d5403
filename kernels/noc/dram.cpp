// Reads or writes a tensor that has one page in each DRAM bank, starting from this core's own.
#include "noc/harness.h"
#include "noc/meet.h"

constexpr uint32_t kScratchCb = 0;

void kernel_main() {
    const Args args;
    const auto pages = TensorAccessor(TensorAccessorArgs<0>(), args.remote);
    uint32_t page = args.number % kBanks;
    meet(get_common_arg_val<uint32_t>(Args::kFirstTarget), get_common_arg_val<uint32_t>(Args::kFirstTarget + 1),
         args.issuers, get_write_ptr(kScratchCb));

    timed(args, [&] {
        for (uint32_t left = args.transactions; left > 0; --left) {
            if (page >= kBanks) __builtin_unreachable();  // so that the accessor need not divide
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
