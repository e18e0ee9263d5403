// Reads or writes each peer's L1 in turn, several times over.
#include "noc/harness.h"

template <typename Call>
FORCE_INLINE void repeat(uint32_t times, Call call) {
    do {
        call();
    } while (--times > 0);
}

void kernel_main() {
    const Args args;
    const uint32_t remote = args.remote + (kReads ? 0 : args.slot_offset);
    const uint32_t packet = args.bytes < NOC_MAX_BURST_SIZE ? args.bytes : NOC_MAX_BURST_SIZE;
    const tt_l1_ptr uint32_t* target = reinterpret_cast<tt_l1_ptr uint32_t*>(get_common_arg_addr(Args::kFirstTarget));

    uint64_t peer;
    uint32_t local;
    const auto next_peer = [&] {
        peer = get_noc_addr(target[0], target[1], remote);
        local = args.local + (kReads ? target[2] : 0);
        target += 3;
    };

    next_peer();
    timed(args, [&] {
        for (uint32_t left = args.targets;; next_peer()) {
            if constexpr (kStateful && kReads) {
                noc_async_read_set_state(peer);
                repeat(args.transactions, [&] { noc_async_read_with_state(remote, local, args.bytes); });
            } else if constexpr (kStateful) {  // the stateful write has no form for more than a packet
                noc_async_write_one_packet_set_state(peer, packet);
                uint32_t done = 0;
                do {
                    repeat(args.transactions,
                           [&] { noc_async_write_one_packet_with_state(local + done, remote + done); });
                } while ((done += packet) < args.bytes);
            } else if constexpr (kReads) {
                repeat(args.transactions, [&] { noc_async_read(peer, local, args.bytes); });
            } else {
                repeat(args.transactions, [&] { noc_async_write(local, peer, args.bytes); });
            }
            if (--left == 0) break;
        }
    });
}
