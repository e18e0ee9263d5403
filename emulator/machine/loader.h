// Puts a program on the cores, as tt-metal's dispatch and firmware would. It touches only the cores that take part.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "machine/launch.h"
#include "machine/world.h"

namespace xbench {

class Loader {
public:
    // `l1_banks` gives the core behind each bank of an interleaved L1 tensor.
    Loader(World& world, std::span<const uint32_t> l1_banks);

    // Clears away the last program, however it ended. The processors come back ready to be queued.
    std::vector<Processor*> load(const Launch& launch);

private:
    void unload();
    Tensix& use(uint32_t core);
    void load_cb(const Launch::CircularBuffer& cb, bool poisons);
    void refill(Node node, Range range);
    Processor& load_processor(const Launch& launch, uint32_t kernel, size_t nth_core);

    World& world_;
    abi::Context context_{};  // what is the same for every processor
    std::vector<Tensix*> used_;
    std::vector<std::pair<Node, Range>> refilled_;  // outside tensors
    std::deque<Processor> pool_;
    size_t taken_ = 0;  // of the pool
};

}  // namespace xbench
