// When the unpackers, the math units and the packer do their work.
//
// On the chip each has a thread of its own. Here one processor runs ahead and queues work on three clocks, so they
// overlap as far as the source registers, the tile registers and the CBs let them.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "compute/host.h"

namespace xbench::compute {

namespace rates {
// From tt-isa-documentation, which describes Wormhole's Tensix: L1.md, MatrixUnit.md and VectorUnit.md.
constexpr Cycle kUnpackerBytes = 64;       // each cycle, for one unpacker
constexpr Cycle kBothUnpackersBytes = 80;  // they share ports into L1
constexpr Cycle kPackBytes = 64;
constexpr Cycle kAccumulatingPackBytes = 32;
constexpr Cycle kMatmulCycles = 16;      // a tile, in each fidelity phase: 8x16 by 16x16 values a cycle
constexpr Cycle kElementwiseCycles = 8;  // a tile: 8x16 values a cycle. Moves between registers go as fast.
constexpr Cycle kPoolCycles = 4;         // a tile: a face a cycle
constexpr Cycle kMathLatency = 5;
constexpr Cycle kVectorsPerFace = 8;  // of 32 lanes

// Estimates: nothing documents these. They stand for the instructions that tt-metal's calls run on each thread.
constexpr Cycle kCallCycles = 12;  // the least that an operation takes on an engine
constexpr Cycle kInitCycles = 40;
constexpr Cycle kTransposeCycles = 64;  // of a tile register, by way of SrcB
}  // namespace rates

enum class Engine { kUnpack, kMath, kPack };

struct Span {
    Engine engine;
    Cycle begin, end;
};

class Pipeline {
public:
    explicit Pipeline(bool record) : record_(record) {}

    // The processor has reached `now`.
    void advance(Cycle now) { issue_ = now - std::min(lag_, now); }

    // Only the packer's thread waits for room in a CB. The others would have gone on, so their work is backdated.
    void packer_waited(Cycle called, Cycle now) {
        lag_ += now - called;
        hold(Engine::kPack, now);
    }
    // But never to before their input came.
    void unpacker_waited(Cycle called, Cycle now, Cycle arrival) {
        lag_ = std::min(lag_ + (arrival > called ? now - called : 0), now - std::min(arrival, now));
    }

    // Fills the source registers, and works on them. They have two banks, so unpacking runs one operation ahead.
    void unpack_and_compute(Cycle a_bytes, Cycle b_bytes, Cycle math_cycles) {
        hold(Engine::kUnpack, bank_free_[0]);
        run(Engine::kUnpack, std::max(std::max(a_bytes, b_bytes) / rates::kUnpackerBytes,
                                      (a_bytes + b_bytes) / rates::kBothUnpackersBytes));
        hold(Engine::kMath, free_at(Engine::kUnpack));
        run(Engine::kMath, math_cycles);
        bank_free_ = {bank_free_[1], free_at(Engine::kMath)};
    }

    void run(Engine engine, Cycle cycles) { occupy(engine, std::max(cycles, rates::kCallCycles)); }

    // The vector unit's instructions hold up the thread that issues them.
    void vector(Cycle cycles) { occupy(vector_engine_, cycles); }
    void set_vector_engine(Engine engine) { vector_engine_ = engine; }

    void hold(Engine engine, Cycle until) { free_[index(engine)] = std::max(free_at(engine), until); }
    Cycle free_at(Engine engine) const { return free_[index(engine)]; }
    Cycle drained() const { return *std::max_element(free_.begin(), free_.end()); }
    Cycle busy(Engine engine) const { return busy_[index(engine)]; }
    const std::vector<Span>& spans() const { return spans_; }

private:
    static size_t index(Engine engine) { return static_cast<size_t>(engine); }

    void occupy(Engine engine, Cycle cycles) {
        hold(engine, issue_);
        const Cycle begin = free_at(engine), end = begin + cycles;
        hold(engine, end);
        busy_[index(engine)] += cycles;
        if (record_) add_span(engine, begin, end);
    }

    // Work without a gap is one span.
    void add_span(Engine engine, Cycle begin, Cycle end) {
        size_t& count = spans_to_latest_[index(engine)];
        if (count && spans_[count - 1].end == begin) {
            spans_[count - 1].end = end;
        } else {
            spans_.push_back({engine, begin, end});
            count = spans_.size();
        }
    }

    bool record_;
    Engine vector_engine_ = Engine::kMath;
    Cycle issue_ = 0;
    Cycle lag_ = 0;
    std::array<Cycle, 2> bank_free_{};
    std::array<Cycle, 3> free_{}, busy_{};
    std::array<size_t, 3> spans_to_latest_{};
    std::vector<Span> spans_;
};

}  // namespace xbench::compute
