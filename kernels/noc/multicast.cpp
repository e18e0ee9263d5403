// Multicasts to one rectangle, several times over.
#include "common/multicast.h"
#include "noc/harness.h"

void kernel_main() {
    const Args args;
    const Rectangle peers = Rectangle::from_args(Args::kRectangle);
    const uint64_t remote = peers.multicast_address(args.remote + args.slot_offset);
    const auto send = [&](bool linked) __attribute__((always_inline)) {
        if constexpr (kLoopback) {
            noc_async_write_multicast_loopback_src(args.local, remote, args.bytes, peers.cores, linked);
        } else {
            noc_async_write_multicast(args.local, remote, args.bytes, peers.cores, linked);
        }
    };

    timed(args, [&] {
        for (uint32_t left = args.transactions; left > 1; --left) {
            send(kLinked);
        }
        send(false);  // a chain ends with an unlinked call
    });
}
