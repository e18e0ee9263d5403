// What outlives a launch: each core's L1, the DRAM banks, and where the tensors are in them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "abi.h"
#include "base/intervals.h"
#include "base/l1.h"
#include "base/pages.h"
#include "noc/chip.h"

namespace xbench {

// A DRAM bank, or a core's L1 by the core's row-major number.
struct Node {
    bool dram;
    uint32_t index;

    auto operator<=>(const Node&) const = default;
};

struct Tensor {
    // `sizes` says how much of it each of `nodes` holds.
    Tensor(std::string name, bool dram, Range range, std::vector<uint32_t> nodes, std::span<const uint32_t> sizes);

    std::string name;
    bool dram;
    Range range;                  // what it takes in every bank or core
    std::vector<uint32_t> nodes;  // those that hold some of it
    std::vector<uint32_t> bytes;  // by node

    uint32_t bytes_in(Node node) const { return node.index < bytes.size() ? bytes[node.index] : 0; }
};

// The semaphores of a core, declared or not.
constexpr uint32_t kMaxSemaphores = 16;
constexpr Range kSemaphores{abi::kSemaphoreBase, abi::kSemaphoreBase + kMaxSemaphores * abi::kSemaphoreStride};
constexpr uint32_t kProcessors = 3;
constexpr Range kArgs{abi::kArgsBase, abi::kArgsBase + kProcessors * abi::kArgsBytes};

constexpr std::optional<uint32_t> semaphore_at(uint32_t address) {
    if (!kSemaphores.contains(address) || address % abi::kSemaphoreStride) return std::nullopt;
    return (address - kSemaphores.start) / abi::kSemaphoreStride;
}

class Memories {
public:
    explicit Memories(const noc::Chip& chip);

    L1& l1(uint32_t core) const { return reinterpret_cast<L1*>(l1s_.data())[core]; }

    std::optional<Node> node_at(noc::Coord coord) const { return nodes_[abi::pack_xy(coord.x, coord.y)]; }

    uint32_t size(Node node) const { return node.dram ? bank_bytes_ : l1_bytes_; }
    bool contains(Node node, uint64_t offset, uint64_t bytes) const { return offset + bytes <= size(node); }

    // For the largest L1 of any chip.
    static bool holds(Node, uint64_t offset, uint64_t bytes) { return offset + bytes <= L1::kBytes; }

    // As L1's own. The node must hold the range, and a pointer into DRAM is good until the next call.
    const uint8_t* to_read(Node node, Range range) {
        return node.dram ? in_bank(node.index, range) : l1(node.index).to_read(range);
    }
    uint8_t* to_write(Node node, Range range) {
        return node.dram ? in_bank(node.index, range) : l1(node.index).to_write(range);
    }
    const uint8_t* load(Node node, Range range);

    // Changes which ranges are tensors, and no bytes.
    void set_tensors(std::vector<Tensor> tensors);
    const std::vector<Tensor>& tensors() const { return tensors_; }
    const Tensor* tensor_at(bool dram, uint32_t address) const {
        const Tensor* const* owner = owners_[dram].find(address);
        return owner ? *owner : nullptr;
    }
    // A tensor's addresses are set aside in every bank or core, but not all of those hold its bytes.
    bool holds_tensor(Node node, uint32_t address) const {
        const Tensor* tensor = tensor_at(node.dram, address);
        return tensor && address < tensor->range.start + tensor->bytes_in(node);
    }

    // Of the loads and stores of every core, and of the values in DRAM that steer a kernel.
    struct Witness : L1::Witness {
        virtual void loads_from_bank(uint32_t bank, Range range) = 0;
    };
    void set_witness(Witness* witness);
    uint32_t core_of(const L1& it) const { return &it - &l1(0); }

private:
    uint8_t* in_bank(uint32_t bank, Range range);

    Witness* witness_ = nullptr;
    const uint32_t l1_bytes_, bank_bytes_;
    Pages l1s_;
    std::vector<Pages> banks_;
    std::vector<std::optional<Node>> nodes_;
    std::vector<Tensor> tensors_;
    std::array<Intervals<const Tensor*>, 2> owners_;  // in L1 and in DRAM. The first to have an address keeps it
};

}  // namespace xbench
