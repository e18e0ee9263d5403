// Compares each core's clock with the first core's, by a ping on NoC 0 and an answer on NoC 1.
// The answer retraces the ping's route, so both ends are halfway through a round at the same moment.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "clock.h"

constexpr uint32_t kRounds = get_compile_time_arg_val(0);
constexpr bool kIsFirst = get_compile_time_arg_val(1);
// Each end keeps its whole clock, then the middle of each round.
constexpr uint32_t kRecordWords = 2 + kRounds;
// Where in its pad a partner puts the first core's record.
constexpr uint32_t kFirstsRecord = get_compile_time_arg_val(2);

void kernel_main() {
    const uint32_t pad = get_common_arg_val<uint32_t>(0);
    const uint32_t partners = get_common_arg_val<uint32_t>(1);
    const auto record = reinterpret_cast<volatile unsigned*>(pad);
    const auto signals = reinterpret_cast<volatile tt_l1_ptr uint32_t*>(get_semaphore(0));

    uint32_t received = 0;
    for (uint32_t partner = 0; partner < partners; ++partner) {
        const uint32_t where = get_common_arg_val<uint32_t>(2 + partner);
        const uint64_t theirs = get_noc_addr(where >> 16, where & 0xFFFF, get_semaphore(0));
        for (uint32_t round = 0; round < kRounds; ++round) {
            // Both ends stamp just before they signal and just after they are signalled.
            unsigned sent, heard;
            if constexpr (!kIsFirst) {
                noc_semaphore_wait_min(signals, ++received);
                heard = xbench_clock_low();
            }
            sent = xbench_clock_low();
            noc_semaphore_inc(theirs, 1);
            if constexpr (kIsFirst) {
                noc_semaphore_wait_min(signals, ++received);
                heard = xbench_clock_low();
            }
            record[2 + round] = sent + static_cast<int>(heard - sent) / 2;
        }
        // Not in each round, where it could keep a core from polling when the next signal comes.
        noc_async_atomic_barrier();
        xbench_store_clock(record);
        // The record travels in semaphores, since the NoC must not write to the pad, which is the firmware's.
        if constexpr (kIsFirst) {
            for (uint32_t word = 0; word < kRecordWords; ++word) {
                noc_semaphore_inc(get_noc_addr(where >> 16, where & 0xFFFF, get_semaphore(1 + word)), record[word]);
            }
            noc_async_atomic_barrier();
            noc_semaphore_inc(theirs, 1);
            noc_async_atomic_barrier();
        } else {
            noc_semaphore_wait_min(signals, ++received);
            for (uint32_t word = 0; word < kRecordWords; ++word) {
                record[kFirstsRecord + word] = *reinterpret_cast<volatile tt_l1_ptr uint32_t*>(get_semaphore(1 + word));
            }
        }
    }
}
