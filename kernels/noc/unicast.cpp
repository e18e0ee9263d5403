// Reads or writes each peer's L1 in turn, several times over.
#include "noc/harness.h"

constexpr bool kStateful = get_named_compile_time_arg_val("stateful");

void kernel_main() {
    const Args args;
    const uint32_t remote = args.remote + (kReads ? 0 : args.slot_offset);
    const tt_l1_ptr uint32_t* target = reinterpret_cast<tt_l1_ptr uint32_t*>(get_common_arg_addr(Args::kFirstTarget));
    const tt_l1_ptr uint32_t* const end = target + 3 * args.targets;

    timed(args, [&] {
        for (; target != end; target += 3) {
            const uint64_t peer = get_noc_addr(target[0], target[1], remote);
            const uint32_t local = args.local + (kReads ? target[2] : 0);
            if constexpr (kStateful && kReads) {
                noc_async_read_set_state(peer);
            } else if constexpr (kStateful) {
                noc_async_write_one_packet_set_state(peer, args.bytes);
            }
            for (uint32_t left = args.transactions; left > 0; --left) {
                if constexpr (kStateful && kReads) {
                    noc_async_read_with_state(remote, local, args.bytes);
                } else if constexpr (kStateful) {
                    noc_async_write_one_packet_with_state(local, remote);
                } else if constexpr (kReads) {
                    noc_async_read(peer, local, args.bytes);
                } else {
                    noc_async_write(local, peer, args.bytes);
                }
            }
        }
    });
}
