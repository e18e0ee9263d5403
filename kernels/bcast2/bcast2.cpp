// Two-hop broadcast. Hop A spreads each shard along one line of cores. In hop B the cores of every crossing line take
// turns to multicast theirs. conf/exp/bcast2.yaml names the args.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "common/multicast.h"

namespace {

constexpr uint32_t kNone = 0xFF;
constexpr uint32_t kPayloadCb = 0;
constexpr uint32_t kScratchCb = 1;

// Semaphores. The first two count ready receivers, on the core that opens the hop. Then each shard has an arrival flag.
constexpr uint32_t kReadyA = 0;
constexpr uint32_t kReadyB = 1;
constexpr uint32_t kArrived = 2;

#ifdef BC_NO_DATA
constexpr bool kMovesData = false;
#else
constexpr bool kMovesData = true;
#endif

#ifdef BC_UNLINKED
constexpr bool kLinked = false;
#else
constexpr bool kLinked = true;
#endif

#ifdef BC_LOOPBACK
constexpr bool kLoopback = true;
#else
constexpr bool kLoopback = false;
#endif

#ifdef BC_VERIFY
constexpr bool kVerifies = true;
#else
constexpr bool kVerifies = false;
#endif

// Word n of CB 0 holds (n + 1) times this. It is odd, so no two words of any shards are alike.
constexpr uint32_t kPatternStep = 0x9E3779B1;
constexpr uint32_t kReportMark = 0xC0DE0000;
constexpr uint32_t kReportWords = 8;

uint32_t arg(uint32_t slot) { return get_arg_val<uint32_t>(slot); }

volatile tt_l1_ptr uint32_t* words_at(uint32_t address) {
    return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address);
}

volatile tt_l1_ptr uint32_t* semaphore(uint32_t id) { return words_at(get_semaphore(id)); }

void announce_ready(uint32_t coordinates_slot, uint32_t id) {
    noc_semaphore_inc(get_noc_addr(arg(coordinates_slot), arg(coordinates_slot + 1), get_semaphore(id)), 1);
}

// Sends a shard and then its flag, which is already set here, to the other cores of a line. The flag is a multicast
// too: it shares the data's virtual channel and cannot overtake it, as an increment could.
void send(const Rectangle& line, uint32_t shard, uint32_t address, uint32_t bytes) {
    if (line.cores == 1) {
        return;
    }
    if constexpr (kMovesData) {
        if constexpr (kLoopback) {
            noc_async_write_multicast_loopback_src(address, line.multicast_address(address), bytes, line.cores,
                                                   kLinked);
        } else {
            noc_async_write_multicast(address, line.multicast_address(address), bytes, line.cores - 1, kLinked);
        }
        // The flag must not leave before the data, which has a command buffer of its own.
        noc_async_writes_flushed();
    }
    const uint32_t flag = get_semaphore(kArrived + shard);
    if constexpr (kLoopback) {
        noc_semaphore_set_multicast_loopback_src(flag, line.multicast_address(flag), line.cores);
        noc_async_write_barrier();  // the copy that comes back lands on the source of the next send
    } else {
        noc_semaphore_set_multicast(flag, line.multicast_address(flag), line.cores - 1);
        noc_async_writes_flushed();  // ends the linked chain before another can start
    }
}

void fill(uint32_t base, uint32_t first_word, uint32_t words) {
    volatile tt_l1_ptr uint32_t* word = words_at(base) + first_word;
    uint32_t value = first_word * kPatternStep;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < words; ++i) {
        word[i] = value += kPatternStep;
    }
}

// A right word costs an add, a load and a branch, which matters on simulators.
template <uint32_t kRun>
uint32_t count_wrong(uint32_t base, uint32_t first_word, uint32_t runs) {
    volatile tt_l1_ptr uint32_t* word = words_at(base) + first_word;
    uint32_t value = first_word * kPatternStep;
    uint32_t step = kPatternStep;
    asm("" : "+r"(step));  // keeps the compiler from building a constant for each word of a run
    uint32_t wrong = 0;
    for (; runs > 0; --runs, word += kRun) {
#pragma GCC unroll 32
        for (uint32_t i = 0; i < kRun; ++i) {
            value += step;
            if (__builtin_expect(word[i] != value, 0)) {
                asm volatile("");  // and from trading the branch for three more instructions
                ++wrong;
            }
        }
    }
    return wrong;
}

void report(uint32_t base, uint32_t words) {
    constexpr uint32_t kRun = 32;
    const uint32_t core_number = arg(24);
    const uint32_t scratch = get_write_ptr(kScratchCb);
    volatile tt_l1_ptr uint32_t* row = words_at(scratch);
    row[0] = count_wrong<kRun>(base, 0, words / kRun) + count_wrong<1>(base, words - words % kRun, words % kRun);
    row[1] = kReportMark | core_number;
    for (uint32_t i = 2; i < kReportWords; ++i) {
        row[i] = 0;
    }
    const auto rows = TensorAccessor(TensorAccessorArgs<0>(), arg(23));
    noc_async_write(scratch, rows.get_noc_addr(core_number), kReportWords * sizeof(uint32_t));
    noc_async_write_barrier();
}

}  // namespace

void kernel_main() {
    const uint32_t shard = arg(0);
    const bool starts_here = arg(1);
    const Rectangle line_a = Rectangle::from_args(2);
    const Rectangle line_b = Rectangle::from_args(7);
    const uint32_t turn = arg(12);
    const uint32_t turn_before = arg(13);
    const bool receives_a = arg(14);
    const bool follows_in_b = arg(17);
    const bool leads_b = arg(20);
    const uint32_t shards = arg(21);
    const uint32_t shard_bytes = arg(22);
    const uint32_t shard_words = shard_bytes / sizeof(uint32_t);
    const uint32_t base = get_write_ptr(kPayloadCb);
    const uint32_t shard_address = base + shard * shard_bytes;

    if (receives_a) {
        announce_ready(15, kReadyA);
    }
    if (follows_in_b) {
        announce_ready(18, kReadyB);
    }

    if (starts_here) {
        if constexpr (kVerifies && kMovesData) {
            fill(base, shard * shard_words, shard_words);
        }
        noc_semaphore_set(semaphore(kArrived + shard), 1);
        noc_semaphore_wait(semaphore(kReadyA), line_a.cores - 1);
        send(line_a, shard, shard_address, shard_bytes);
    }

    if (turn != kNone) {
        noc_semaphore_wait(semaphore(kArrived + shard), 1);
        if (leads_b) {
            noc_semaphore_wait(semaphore(kReadyB), line_b.cores - 1);
        } else {
            noc_semaphore_wait(semaphore(kArrived + turn_before), 1);
        }
        send(line_b, shard, shard_address, shard_bytes);
    }

    for (uint32_t s = 0; s < shards; ++s) {
        noc_semaphore_wait(semaphore(kArrived + s), 1);
    }
    noc_async_write_barrier();
    noc_async_atomic_barrier();

    // Nothing more is on its way here, so the semaphores can be left as the next launch expects them.
    if (shards > 0) {
        for (uint32_t id = 0; id < kArrived + shards; ++id) {
            noc_semaphore_set(semaphore(id), 0);
        }
    }

    if constexpr (kVerifies) {
        report(base, kMovesData ? shards * shard_words : 0);
    }
}
