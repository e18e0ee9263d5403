// One core's Tensix coprocessor, as its three processors see it.
//
// A call that gives a time gives when the processor can go on. If it gives kNotYet, it has done nothing: the processor
// must sleep until the host is told to wake it, and then call again.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/fifo.h"
#include "tensix/expanders.h"
#include "tensix/matrix.h"
#include "tensix/packers.h"
#include "tensix/sync.h"
#include "tensix/unpackers.h"
#include "tensix/vector/unit.h"

namespace xbench::tensix {

class Coprocessor {
public:
    // Not a std::optional, which GCC returns through memory at a tenth of a vector kernel's time.
    using Time = Cycle;
    static constexpr Time kNotYet = ~Time{0};

    // A processor's access. Its site names the thread.
    struct Caller {
        Site site;
        Cycle now;
        bool is_free;  // what it asks for takes no time
    };

    // An instruction that waits for another thread.
    struct Stuck {
        Site site;
        uint32_t word;
    };

    Coprocessor(bool wormhole, uint32_t l1_bytes, Backlog& backlog, const Costs& costs, const Costs& no_costs,
                Host& host, const Observers<Observer>& observers, bool recording);

    // `follows_at_once` if the processor's last instruction was a push too.
    Time push(const Caller& caller, uint32_t word, bool follows_at_once);
    // As riscv::Bus.
    Time step(const Caller& caller, riscv::Hart& hart, uint32_t end);

    // Stores take effect behind the instructions that were pushed before them, as kernels mean them to.
    void store_config(const Caller& caller, uint32_t index, uint32_t value);
    void store_register(const Caller& caller, uint32_t index, uint32_t value);
    void store_debug_switches(const Caller& caller, uint32_t value);
    void store_loop(const Caller& caller, uint32_t index, uint32_t value);
    // A vector call of the API begins or ends here. This only tells the observers.
    void bracket(const Caller& caller) { store(caller, Entry::kBracket, 0, 0); }
    // These wait for those stores, in no modelled time.
    std::optional<uint32_t> load_config(const Caller& caller, uint32_t index);
    std::optional<uint32_t> load_register(const Caller& caller, uint32_t index);
    uint32_t debug_switches() const { return debug_switches_; }

    Time wait_until_idle(const Caller& caller);
    Time wait_for_loops(const Caller& caller);

    void change_semaphore(const Caller& caller, uint32_t index, bool posts);
    void look_at_semaphore(const Caller& caller, uint32_t index) { sync_.look(origin_of(caller), index, caller.now); }
    const Semaphore& semaphore(uint32_t index) const { return sync_.semaphore(index); }
    // The processor sleeps until anything here has moved.
    void watch(uint32_t thread) { queues_[thread].is_watched = true; }

    Origin origin_of(const Caller& caller) const { return {caller.site, queues_[caller.site.thread].pushes}; }
    std::optional<Stuck> stuck(uint32_t thread) const;
    Cycle idle_at(uint32_t thread) const { return state_.threads[thread].idle_at(); }
    Cycle busy(uint32_t engine) const { return state_.busy[engine]; }
    uint64_t matrix_instructions() const { return matrix_.calculations(); }
    uint64_t vector_instructions() const { return vector_ ? vector_->instructions() : 0; }

private:
    static constexpr uint32_t kQueueLength = 28, kKept = std::bit_ceil(kQueueLength);

    struct Entry {
        enum Kind : uint8_t {
            kInstruction,
            kReplayed,  // `index` is its slot, as for the next two
            kReplayedByLoop,
            kRecorded,
            kEndOfPush,
            kEndOfLoop,
            kConfig,
            kRegister,
            kDebugSwitches,
            kBracket
        };

        Kind kind;
        bool follows_at_once;
        uint16_t index;
        uint32_t word;
        const vector::Instruction* of_sfpi;
    };

    // Whose the next entries are, up to one that is no instruction and no recording of one.
    struct Cause {
        Origin origin;
        Cycle time;
        const Costs* costs;
    };

    // What lies between a processor and its thread.
    struct Queue {
        Expanders expanders;
        Fifo<Cause> causes;
        Fifo<Entry> waiting;                   // expanded already
        uint64_t pushes = 0, passed = 0;       // in all, and those whose instructions have all run
        std::array<Cycle, kKept> passed_at{};  // by ticket
        uint32_t loops = 0;                    // among those that wait
        Cycle loops_done = 0;
        bool is_watched = false;
    };

    const Costs* costs_for(const Caller& caller) const { return caller.is_free ? &no_costs_ : &costs_; }
    Time room(Queue& queue, Cycle now);
    void store(const Caller& caller, Entry::Kind kind, uint32_t index, uint32_t value);
    bool is_drained(Queue& queue);
    // Runs what other threads have been waiting for.
    void settle();
    // Runs the thread's entries up to one that must wait.
    void drain(Queue& queue);
    void conclude(Queue& queue, Thread& thread, const Entry& entry, const Origin& origin);
    bool execute(Thread& thread, const Entry& entry, Cycle pushed_at);
    void read_slot(Thread& thread, const Entry& entry);
    void pass_bracket(Thread& thread, const Origin& origin);
    void pass_gate(Thread& thread, Unit unit, Cycle pushed_at) const;
    void set_counters(Thread& thread, uint32_t word);
    vector::Unit& vector_unit();

    const Costs &costs_, &no_costs_;
    State state_;
    Sync sync_{state_};
    Unpackers unpackers_{state_};
    Matrix matrix_{state_};
    Packers packers_{state_};
    std::unique_ptr<vector::Unit> vector_;  // made when first used
    std::array<Queue, kThreads> queues_;
    uint32_t debug_switches_ = 0;
    Site in_hand_{};
};

}  // namespace xbench::tensix
