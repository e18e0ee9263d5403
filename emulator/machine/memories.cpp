#include "machine/memories.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace xbench {

Tensor::Tensor(std::string name, bool dram, Range range, std::vector<uint32_t> nodes, std::span<const uint32_t> sizes)
    : name(std::move(name)), dram(dram), range(range), nodes(std::move(nodes)) {
    for (size_t n = sizes.size(); n--;) {
        bytes.resize(std::max<size_t>(bytes.size(), this->nodes.at(n) + 1));
        bytes[this->nodes[n]] = sizes[n];
    }
}

Memories::Memories(const noc::Chip& chip)
    : l1_bytes_(chip.arch.l1_bytes),
      bank_bytes_(chip.arch.dram_end),
      l1s_(chip.cores.size() * sizeof(L1)),
      banks_(chip.banks.size()),
      nodes_(1 << 2 * abi::kCoordinateBits) {
    for (uint32_t core = 0; core < chip.cores.size(); ++core)
        nodes_[abi::pack_xy(chip.cores[core].x, chip.cores[core].y)] = Node{false, core};
    for (uint32_t bank = 0; bank < chip.banks.size(); ++bank)
        for (noc::Coord router : chip.banks[bank]) nodes_[abi::pack_xy(router.x, router.y)] = Node{true, bank};
}

const uint8_t* Memories::load(Node node, Range range) {
    if (!node.dram) return l1(node.index).load(range);
    if (witness_) witness_->loads_from_bank(node.index, range);
    return in_bank(node.index, range);
}

void Memories::set_witness(Witness* witness) {
    if (std::exchange(witness_, witness) == witness) return;
    for (uint32_t core = 0; core < l1s_.size() / sizeof(L1); ++core) l1(core).witness = witness;
}

uint8_t* Memories::in_bank(uint32_t number, Range range) {
    // Banks grow as they are used: mapping all 32 GiB would fail where address space is limited.
    Pages& bank = banks_[number];
    if (range.end > bank.size()) bank.grow(std::bit_ceil(size_t{range.end}));
    return bank.data() + range.start;
}

void Memories::set_tensors(std::vector<Tensor> tensors) {
    Range dram;
    for (const Tensor& tensor : tensors) {
        if (!contains({tensor.dram, 0}, 0, tensor.range.end))
            throw std::invalid_argument("the tensor does not fit its memory");
        if (tensor.dram) dram.end = std::max(dram.end, tensor.range.end);
    }
    for (uint32_t bank = 0; bank < banks_.size(); ++bank) in_bank(bank, dram);
    tensors_ = std::move(tensors);
    owners_ = {};
    for (const Tensor& tensor : tensors_)
        owners_[tensor.dram].update(tensor.range,
                                    [&](Range, const Tensor*& owner) { owner = owner ? owner : &tensor; });
}

}  // namespace xbench
