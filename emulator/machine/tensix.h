// The state of one Tensix core, and of its processors, during a launch.
#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "abi.h"
#include "checks/fault.h"
#include "machine/journal.h"
#include "machine/l1.h"
#include "noc/chip.h"
#include "riscv/interpreter.h"

namespace xbench {

using noc::Cycle;
struct Tensix;
class ComputeProcessor;

// What a processor's time goes on when it is not running instructions, with its name in counters and timelines.
enum class Wait : uint8_t { kIssue, kReadBarrier, kWriteBarrier, kSemaphore, kCbSpace, kCbData, kPolling, kCompute };
inline constexpr const char* kWaitNames[] = {"noc_issue", "read_barrier", "write_barrier", "semaphore",
                                             "cb_space",  "cb_data",      "polling",       "compute"};

constexpr uint32_t kTrids = 16;

// One processor's side of one NoC.
struct NocPort {
    // The registers that `with_state` calls rely on.
    struct CommandBuffer {
        uint32_t local, remote_low, remote_high, bytes;
        uint8_t channel, trid;
        bool posted;
        Site trid_set_at;
        std::optional<Site> overwritten_at;  // by an inline write, since its state was set
    };
    // How many requests are in some stage, in all and by transaction id.
    struct Counter {
        int32_t all;
        std::array<int32_t, kTrids> by_trid;

        void add(uint32_t trid, int32_t change) { all += change, by_trid[trid] += change; }
        int32_t of(uint32_t trid) const { return trid == abi::kAnyTrid ? all : by_trid[trid % kTrids]; }
    };
    struct Chain {
        Site site;
        uint32_t corners;
    };
    static constexpr int kStages = 5;  // one for each bit of abi::pending
    static constexpr int stage(uint32_t pending_bit) { return std::countr_zero(pending_bit); }

    std::array<CommandBuffer, 4> buffers;
    std::array<Counter, kStages> pending;
    // Acknowledgements that num_dests promised, less those that will come. A barrier waits for an exact count.
    int32_t missing_write_acks, missing_atomic_acks;
    std::optional<Chain> chain;  // a linked multicast that the next request must continue
};

struct Processor : riscv::Hart {
    enum class State : uint8_t { kRunning, kQueued, kBlocked, kFinished };
    // An address that an accessor worked out, and the tensor that it was meant to be in.
    struct PageAddress {
        uint32_t offset, base;
    };
    // All that starts from zero in each launch.
    struct Fresh {
        State state;
        Wait wait;
        uint64_t wait_detail;  // the CB or the address that it waits on
        Cycle last_contact;    // when it last did something that others could see, or looked at what they did
        uint32_t polls;        // how many it has made since it last did anything else
        uint32_t latched_clock;
        std::optional<Cycle> cb_called;  // when the CB wait that it is in began
        uint32_t in_flight;              // requests
        std::array<NocPort, abi::kNocs> ports;
        std::array<PageAddress, 4> page_addresses;  // newest first
        std::array<Cycle, std::size(kWaitNames)> waited;
        Range fill;  // what its latest stores and reads have filled without a gap
        std::bitset<abi::kMaxCbs> named_cbs;
    };

    Tensix* tensix;
    uint32_t kernel;
    uint16_t thread;                  // its first, in the race detector
    std::optional<uint8_t> only_noc;  // unless it may use both
    uint32_t arg_count, common_arg_count;
    Fresh now;
    std::vector<uint32_t> watched;     // while blocked: the L1 words whose change wakes it
    std::vector<uint8_t> below_stack;  // where an unchecked stack overflows to
    std::vector<Journal::Print::Value> print_values;
    std::vector<Journal::Span> open_zones;
    std::shared_ptr<ComputeProcessor> compute;

    uint32_t arg(int n) const { return x[riscv::kA0 + n]; }
    Site site() const;
    bool waits_for(Wait wait) const { return now.state == State::kBlocked && now.wait == wait; }
};

// Each side of a CB knows its own count at once. A compute kernel's count reaches the other side later.
struct CircularBuffer {
    Range range;
    uint32_t pages = 0;  // zero if it is undeclared
    bool backed_by_tensor = false;
    uint32_t pushed = 0, popped = 0;
    uint32_t seen_pushed = 0, seen_popped = 0;
    uint32_t awaited = 0;   // pages at the front that a wait has covered
    uint32_t reserved = 0;  // and at the back
    Cycle last_push = 0;
    const Processor *producer = nullptr, *consumer = nullptr;  // who pushed last, and popped
    Site pushed_at{}, popped_at{};
    std::optional<Fault> fault_if_reserved = {};  // see check_overrun

    int32_t filled() const { return static_cast<int32_t>(seen_pushed - popped); }
    int32_t free() const { return static_cast<int32_t>(pages - (pushed - seen_popped)); }
};

struct Tensix {
    uint32_t core;
    noc::Coord coord;
    L1* l1;
    uint64_t clock_epoch = 0;  // what its wall clock reads as a launch starts
    bool ever_used = false, used = false;
    std::vector<Processor*> processors;
    std::array<CircularBuffer, abi::kMaxCbs> cbs;
    std::vector<uint32_t> declared_cbs;
    uint32_t declared_semaphores = 0;  // a bit for each id
    riscv::Trail trail;
    Processor* last_to_run = nullptr;  // whose trail that is

    std::optional<uint32_t> cb_at(uint32_t address) const {
        for (const uint32_t cb : declared_cbs)
            if (cbs[cb].range.contains(address)) return cb;
        return std::nullopt;
    }
};

inline Site Processor::site() const { return {kernel, tensix->core, riscv::Image::address_of(pc), x[riscv::kRa]}; }

}  // namespace xbench
