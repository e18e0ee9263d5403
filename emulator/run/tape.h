// What one launch did to memory, so that its repeats need not be simulated.
//
// A kernel's path depends only on the launch and on the values that its processors load. So a tape holds the launch's
// copies, stores and jobs in their order, and among them each of those values. Played on other data, it either finds
// them all the same, and then has done exactly what the launch would do, or else it stops and puts memory back.
#pragma once

#include <memory>
#include <vector>

#include "machine/machine.h"

namespace xbench {

struct Tape {
    struct Step {
        enum Kind : uint8_t {
            kTake,        // the bytes into the slot `from`
            kPut,         // them back out
            kCopy,        // both at once, where nothing changes the source
            kSame,        // the next of those two must leave these bytes as they are
            kStore,       // what is at `from` among the values
            kStoreAgain,  // which they must hold already
            kExpect,      // that they hold it
            kHandOver,    // the batch numbered `from`
            kSettle,
        };

        Kind kind;
        bool dram, from_dram = false;
        uint16_t index, from_index = 0;
        uint32_t from;
        Range range = {};

        Node node() const { return {dram, index}; }
        bool may_fail() const { return kind == kSame || kind == kStoreAgain || kind == kExpect; }
    };

    size_t bytes() const { return steps.size() * sizeof(Step) + values.size() + batch_bytes; }
    // Whether the tensors that it touched are there still. If not, the checks would have something to say.
    bool fits(const Memories& memories) const;

    std::vector<Step> steps;
    std::vector<uint8_t> values;
    std::vector<std::shared_ptr<const tensix::Batch>> batches;
    size_t batch_bytes = 0;
    uint32_t slots = 0;
    std::vector<std::pair<Node, Range>> at_stake;  // what it changes, if any step may fail
    std::vector<Tensor> tensors;
};

class Playback {
public:
    enum class Status { kPlaying, kFinished, kUndone };

    // The machine has loaded the tape's launch.
    Playback(Machine& machine, std::shared_ptr<const Tape> tape);

    // For a few milliseconds of the host's time.
    Status advance();

private:
    bool play(const Tape::Step& step);
    bool put(const Tape::Step& step, const uint8_t* data);
    void undo();

    Machine& machine_;
    Memories& memories_ = machine_.world().memories;
    const std::shared_ptr<const Tape> tape_;
    size_t next_ = 0;
    std::vector<std::vector<uint8_t>> slots_;
    std::vector<Range> to_stay_;
    std::vector<uint8_t> before_;
};

}  // namespace xbench
