// When the unpackers, the math units and the packer do their work.
//
// On the chip each has a thread: a processor that runs the calls' instructions, a little ahead of the unit that they
// drive. Here one processor runs the kernel and moves those six clocks, so they overlap as far as the source registers,
// the tile registers and the CBs let them.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "compute/costs.h"
#include "compute/host.h"

namespace xbench::compute {

enum class Engine { kUnpack, kMath, kPack };
constexpr Engine kEngines[] = {Engine::kUnpack, Engine::kMath, Engine::kPack};

struct Span {
    Engine engine;
    Cycle begin, end;
};

// One call, as one thread sees it.
struct Work {
    Cycle instructions;
    Cycle unit;
};

class Pipeline {
public:
    Pipeline(const Costs& costs, bool record);

    // The processor has reached `now`. What it ran since the last call, each thread would have run too.
    void advance(Cycle now) { advance(now, costs.arguments); }
    // The same, where `covered` of its cycles are part of the next call's cost.
    void advance(Cycle now, Cycle covered);
    // Only this thread waited in a CB call, until `ready`. The processor stood still until `now`.
    void wait(Engine engine, Cycle ready, Cycle now);
    // Gives when a push or a pop shows.
    Cycle publish(Engine engine);

    void issue(Engine engine, Cycle instructions) { thread(engine).issued += instructions; }
    // A thread changes its unit's settings only once the unit is idle.
    void configure(Engine engine, Cycle cycles);
    void run(Engine engine, Work work);
    // Fills the source registers, and works on them. They have two banks, so unpacking runs one operation ahead.
    void unpack_and_compute(Work unpack, Work math);

    // Fills a tile register directly. The unpacker waits for math to say where, and math then waits for the tile.
    void unpack_to_register();

    // The vector unit's instructions since the last call. They hold up only the thread that issues them.
    void vector(Cycle cycles) { vector_cycles_ += cycles; }
    void set_vector_engine(Engine engine) { vector_engine_ = engine; }

    void hold(Engine engine, Cycle until) { thread(engine).free = std::max(thread(engine).free, until); }
    // Where the thread's processor has got to, which is what its zones and clock show.
    Cycle reached(Engine engine) const { return thread(engine).issued; }
    // When all that the thread has been given is done.
    Cycle free_at(Engine engine) const { return std::max(thread(engine).free, thread(engine).issued); }
    Cycle drained() const {
        return std::max({free_at(Engine::kUnpack), free_at(Engine::kMath), free_at(Engine::kPack)});
    }
    Cycle busy(Engine engine) const { return thread(engine).busy; }
    const std::vector<Span>& spans() const { return spans_; }

    const Costs& costs;

private:
    struct Thread {
        Cycle issued = 0;                // where its processor has got to
        Cycle free = 0;                  // and its unit
        std::array<Cycle, 2> started{};  // its last calls, on the unit. The queue between them holds no more.
        Cycle busy = 0;
        size_t spans_to_latest = 0;
    };

    Thread& thread(Engine engine) { return threads_[static_cast<size_t>(engine)]; }
    const Thread& thread(Engine engine) const { return threads_[static_cast<size_t>(engine)]; }
    void occupy(Engine engine, Cycle begin, Cycle cycles);

    bool record_;
    Cycle now_ = 0;
    Cycle vector_cycles_ = 0;
    Engine vector_engine_ = Engine::kMath;
    std::array<Cycle, 2> bank_free_{};
    std::array<Thread, 3> threads_;
    std::vector<Span> spans_;
};

}  // namespace xbench::compute
