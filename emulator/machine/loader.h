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
    Core& use(uint32_t core);
    void load_cb(const Launch::CircularBuffer& cb, bool poisons);
    void refill(Node node, Range range);
    void load_kernel(const Launch& launch, uint16_t number, size_t nth_core);
    Processor& load_processor(Core& core, const riscv::Image& image);
    void load_firmware(Processor& processor) const;

    World& world_;
    abi::Firmware firmware_{};  // what is the same for every processor
    std::vector<Core*> used_;
    std::vector<std::pair<Node, Range>> refilled_;  // outside tensors
    std::deque<Processor> pool_;
    std::vector<Processor*> taken_;                 // from the pool
    std::vector<std::pair<L1*, Range>> past_args_;  // guarded, so that a load from there is seen
};

}  // namespace xbench
