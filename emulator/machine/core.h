// The state of one Tensix core, and of its processors, during a launch.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "abi.h"
#include "base/fault.h"
#include "base/l1.h"
#include "machine/circular_buffer.h"
#include "machine/journal.h"
#include "machine/niu.h"
#include "riscv/interpreter.h"
#include "tensix/coprocessor.h"

namespace xbench {

struct Core;

// What a processor's time goes on when it is not running instructions, with its name in counters and timelines.
enum class Wait : uint8_t { kIssue, kReadBarrier, kWriteBarrier, kSemaphore, kCbSpace, kCbData, kPolling, kCompute };
inline constexpr const char* kWaitNames[] = {"noc_issue", "read_barrier", "write_barrier", "semaphore",
                                             "cb_space",  "cb_data",      "polling",       "compute"};

constexpr uint64_t kLongestAside = 1 << 20;  // instructions

// A compute kernel has three.
struct Processor : riscv::Hart {
    enum class State : uint8_t { kRunning, kQueued, kBlocked, kFinished };

    // All that starts from zero in each launch.
    struct Fresh {
        State state;
        Wait wait;
        uint64_t wait_detail;  // the CB or the address that it waits on
        uint32_t wanted;       // of a CB, the count that ends the wait. Of a barrier, how many may then be pending.
        Cycle began;           // when it left the firmware for the kernel
        Cycle last_contact;    // when it last did something that others could see, or looked at what they did
        uint32_t polls;        // how many it has made since it last did anything else
        uint32_t latched_clock;
        uint32_t in_flight;   // requests
        uint32_t free_depth;  // how many zones deep it is in free work
        // A trap has seen to it that the code after it finds what it wants in this CB's counts, or in this word.
        std::optional<uint32_t> settled_cb, settled_word;
        std::array<Cycle, std::size(kWaitNames)> waited;
        // How many kStepAside have had no kStepBack, and `executed` and `bus` as they were at the first.
        uint32_t asides;
        uint64_t executed_before_aside;
        riscv::Bus* bus_before_aside;
    };

    Core* core;
    uint32_t number;  // among the launch's
    uint16_t kernel, thread;
    abi::Processor kind;
    Range args, common_args;
    Fresh now;
    std::vector<uint32_t> watched;     // while blocked: the L1 words whose change wakes it
    std::vector<uint8_t> below_stack;  // where an unchecked stack overflows to
    std::vector<Journal::Print::Value> print_values;
    std::vector<Journal::Span> open_zones;

    bool computes() const { return kind == abi::Processor::kTrisc; }
    bool is_free() const { return now.free_depth; }
    // Its clock stands still. One that stays so long may be waiting for another processor, for which time must pass.
    bool is_aside() const { return now.asides && executed - now.executed_before_aside < kLongestAside; }
    Site site() const;
    tensix::Coprocessor::Caller caller() const { return {site(), time, is_free()}; }
    bool waits_for(Wait wait) const { return now.state == State::kBlocked && now.wait == wait; }

    // Of the trap at its pc.
    uint32_t arg(int n) const { return x[n ? next().rs2 : next().rs1] + bits(next().imm, 16 * n, 16); }
};

// A queue of words from one processor to another.
struct Mailbox {
    struct Letter {
        uint32_t word;
        Cycle arrives;
    };

    std::deque<Letter> letters;
    uint32_t taken = 0;
};

struct Core {
    uint32_t number;
    noc::Coord coord;
    L1* l1;
    uint64_t clock_epoch = 0;  // what its wall clock reads as a launch starts
    bool ever_used = false, used = false;

    std::vector<Processor*> processors;
    std::array<Niu, abi::kNocs> nius;
    std::array<CircularBuffer, abi::kMaxCbs> cbs;
    std::vector<uint32_t> declared_cbs;
    uint32_t declared_semaphores = 0;  // a bit for each id

    // These are there if it has a compute kernel.
    std::array<Processor*, tensix::kThreads> threads{};
    std::shared_ptr<tensix::Coprocessor> coprocessor;
    std::unique_ptr<tensix::Backlog> backlog;  // it stays for later launches
    std::map<uint32_t, Mailbox> mailboxes;     // by 4 * sender + receiver

    riscv::Trail trail;
    Processor* last_to_run = nullptr;  // whose trail that is

    Processor& processor_at(Site site) const {
        return **std::ranges::find_if(
            processors, [&](const Processor* it) { return it->kernel == site.kernel && it->thread == site.thread; });
    }

    std::optional<uint32_t> cb_at(uint32_t address) const {
        for (const uint32_t cb : declared_cbs)
            if (cbs[cb].range.contains(address)) return cb;
        return std::nullopt;
    }
};

inline Site Processor::site() const {
    return {kernel, thread, core->number, riscv::Image::address_of(pc), x[riscv::kRa]};
}

}  // namespace xbench
