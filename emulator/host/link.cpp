#include "host/link.h"

#include <algorithm>
#include <cstring>

namespace xbench::host {
namespace {

constexpr size_t kKeptStrayWrites = 64;

}  // namespace

void Link::attach(Memories* memories, uint32_t cb_base) {
    memories_ = memories;
    cb_base_ = cb_base;
    banks_.clear();
    stray_writes.clear();
    started_.clear();
    for (auto& [node, each] : lows_) each.sizes.clear();
}

bool Link::is_core(noc::Coord node) const {
    const auto found = memories_ ? memories_->node_at(node) : std::nullopt;
    return found && !found->dram;
}

uint8_t* Link::in_machine(noc::Coord node, uint64_t address, size_t bytes) {
    std::optional<Node> found = is_core(node) && address >= cb_base_ ? memories_->node_at(node) : std::nullopt;
    for (uint32_t bank = 0; bank < banks_.size() && !found; ++bank) {
        if (banks_[bank].node != node || address - banks_[bank].offset >= memories_->size({true, bank})) continue;
        found = Node{true, bank};
        address -= banks_[bank].offset;
    }
    if (!found || !memories_->contains(*found, address, bytes)) return nullptr;
    settle();
    ++transfers;
    return memories_->to_write(*found, {static_cast<uint32_t>(address), static_cast<uint32_t>(address + bytes)});
}

void Link::read(noc::Coord node, uint64_t address, std::span<uint8_t> to) {
    if (address == mailbox_.go_address) settle();
    const uint8_t* from = in_machine(node, address, to.size());
    if (!from && address + to.size() <= kLowBytes) from = low_l1(node) + address;
    // Registers read as zero.
    from ? std::memcpy(to.data(), from, to.size()) : std::memset(to.data(), 0, to.size());
}

void Link::write(noc::Coord node, uint64_t address, std::span<const uint8_t> from) {
    if (uint8_t* to = in_machine(node, address, from.size())) return void(std::ranges::copy(from, to));
    uint32_t word = 0;
    std::memcpy(&word, from.data(), std::min(from.size(), sizeof word));
    if (memories_ && !is_core(node) && stray_writes.size() < kKeptStrayWrites)
        stray_writes.push_back({node, address, word});
    if (address + from.size() > kLowBytes) return;

    const auto signal = static_cast<uint8_t>(word >> 8 * mailbox_.signal_byte);
    const bool is_go_message = address == mailbox_.go_address && from.size() == sizeof word;
    // An Ethernet core has its message elsewhere, and is only ever told to initialise.
    const bool initialises =
        !is_core(node) && from.size() == sizeof word && word == uint32_t{mailbox_.init} << 8 * mailbox_.signal_byte;
    Low& it = low(node);
    // Once cores have gone, any other write to one of them is for the next launch.
    if (!started_.empty() && it.bytes.data()[mailbox_.go_address + mailbox_.signal_byte] == mailbox_.go) settle();
    if (is_go_message && signal == mailbox_.go && is_core(node)) {
        if (started_.empty()) on_first_go();
        started_.push_back(node);
    } else if (is_go_message || initialises) {
        return void(std::memset(it.bytes.data() + address, 0, sizeof word));
    }
    std::ranges::copy(from, it.bytes.data() + address);
    it.sizes[address] = from.size();
}

void Link::settle() {
    if (started_.empty()) return;
    on_due();
    for (const noc::Coord node : std::exchange(started_, {})) {
        low_l1(node)[mailbox_.go_address + mailbox_.signal_byte] = 0;
        low(node).sizes.clear();
    }
}

}  // namespace xbench::host
