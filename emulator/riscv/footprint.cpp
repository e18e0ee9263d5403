#include "riscv/footprint.h"

#include <algorithm>
#include <bit>

namespace xbench::riscv {

void Footprint::move_to(std::deque<Run>& runs) {
    constexpr Run::Kind kKinds[kLayers] = {Run::kLoad, Run::kLoad, Run::kSameStore, Run::kStore};
    std::ranges::sort(blocks_, {}, &Block::address);
    for (int layer = 0; layer < kLayers; ++layer) {
        Run* open = nullptr;
        for (const Block& block : blocks_) {
            const auto& [bytes, index, ra] = block.marks[layer];
            // A long run would not be searched for flags.
            if (layer == kSteered) open = nullptr;
            for (uint64_t left = bytes; left;) {
                const uint32_t first = std::countr_zero(left), count = std::countr_one(left >> first);
                left &= left + (uint64_t{1} << first);
                const Range range{block.address + first, block.address + first + count};
                if (open && open->range.end == range.start && open->index == index && open->ra == ra)
                    open->range.end = range.end;
                else
                    open = &runs.emplace_back(Run{range, index, ra, kKinds[layer]});
            }
        }
    }
    for (const Block& block : blocks_) numbers_[block.address / kBlockBytes] = 0;
    blocks_.clear();
}

}  // namespace xbench::riscv
