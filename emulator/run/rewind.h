// What the tensors held before a launch changed them, so that it can be run again from the same start.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "machine/launch.h"
#include "machine/observer.h"

namespace xbench {

class Rewind final : public Observer {
public:
    // Only increments can put a wait in doubt: see races/hindsight.h.
    static bool may_be_needed(const Launch& launch) {
        for (const Launch::Kernel& kernel : launch.kernels)
            for (const auto& image : kernel.images)
                if (std::ranges::any_of(image->instructions,
                                        [](const auto& it) { return it.is(abi::Trap::kIncrement); }))
                    return true;
        return false;
    }

    // Stores and packs come with no warning, so the tensors in L1 are kept at once.
    explicit Rewind(Memories& memories) : memories_(memories) {
        for (const Tensor& tensor : memories_.tensors())
            for (const uint32_t core : tensor.nodes)
                if (!tensor.dram) keep({false, core}, tensor.range);
    }

    void lands(uint32_t, Node node, Range range, const uint8_t*) override {
        if (node.dram) keep(node, range);
    }

    void restore() {
        for (const auto& [where, kept] : blocks_) {
            const auto [dram, index, start] = where;
            uint8_t* bytes = memories_.to_write({dram, index}, {start, start + kBlockBytes});
            for (uint32_t at = 0; at < kBlockBytes; at += kept.size()) std::ranges::copy(kept, bytes + at);
        }
    }

private:
    static constexpr uint32_t kBlockBytes = 4096;

    // `range` is about to change.
    void keep(Node node, Range range) {
        for (uint32_t start = range.start / kBlockBytes * kBlockBytes; start < range.end; start += kBlockBytes) {
            const auto [block, added] = blocks_.try_emplace({node.dram, node.index, start});
            if (!added) continue;
            const uint8_t* bytes = memories_.to_read(node, {start, start + kBlockBytes});
            // An output starts as one word over and over.
            const bool repeats = std::equal(bytes + 4, bytes + kBlockBytes, bytes);
            block->second.assign(bytes, bytes + (repeats ? 4 : kBlockBytes));
        }
    }

    Memories& memories_;
    std::map<std::tuple<bool, uint32_t, uint32_t>, std::vector<uint8_t>> blocks_;
};

}  // namespace xbench
