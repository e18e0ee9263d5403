// The bytes of L1 that scattered loads and stores have touched, without the order in which they did.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "base/l1.h"

namespace xbench::riscv {

// Adjacent bytes that one loop has loaded or stored.
struct Run {
    enum Kind : uint8_t { kLoad, kStore, kSameStore };  // the last leaves the bytes as they were

    Range range;
    uint32_t index, ra;  // of its first instruction
    Kind kind;
    uint8_t streak = 0;  // how many runs lead up to it
};

class Footprint {
public:
    void add(Run::Kind kind, uint32_t address, uint32_t bytes, uint32_t index, uint32_t ra, bool steers) {
        Block& block = block_at(address);
        const Layer layer = kind == Run::kStore       ? kStored
                            : kind == Run::kSameStore ? kKept
                            : steers                  ? kSteered
                                                      : kLoaded;
        uint64_t touched = ((uint64_t{1} << bytes) - 1) << address % kBlockBytes;
        if (layer != kStored) touched &= ~block.marks[kStored].bytes;
        Marks& marks = block.marks[layer];
        if (!marks.bytes) marks = {0, index, ra};
        marks.bytes |= touched;
    }

    // Empties it into `runs`, in an order that raises no false alarm: loads that may be waits, other loads, then
    // stores.
    void move_to(std::deque<Run>& runs);

private:
    static constexpr uint32_t kBlockBytes = 64;
    enum Layer { kSteered, kLoaded, kKept, kStored, kLayers };

    struct Marks {
        uint64_t bytes;
        uint32_t index, ra;  // of the first instruction that touched any
    };
    struct Block {
        uint32_t address;
        std::array<Marks, kLayers> marks{};
    };

    Block& block_at(uint32_t address) {
        if (numbers_.empty()) [[unlikely]]
            numbers_.resize(L1::kBytes / kBlockBytes);
        uint16_t& number = numbers_[address / kBlockBytes];
        if (!number) {
            blocks_.push_back({address - address % kBlockBytes});
            number = blocks_.size();
        }
        return blocks_[number - 1];
    }

    std::vector<Block> blocks_;
    std::vector<uint16_t> numbers_;  // for each block of L1, its place in `blocks_` from 1
};

}  // namespace xbench::riscv
