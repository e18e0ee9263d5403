// What ttnn's driver sees of the chip: memory behind PCI windows, and the firmware's side of each core's mailbox.
//
// No firmware runs. What the host writes below the first CB stays here, where Python reads a launch out of it. The
// rest of L1, and DRAM, are the machine's own memory.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "base/pages.h"
#include "machine/memories.h"

namespace xbench::host {

// From the headers of the ttnn that is running.
struct Mailbox {
    uint32_t go_address;
    uint32_t signal_byte;  // within the word there
    uint8_t go, init;      // zero is done
};

class Link {
public:
    struct Write {
        noc::Coord node;
        uint64_t address;
        uint32_t first_word;
    };
    // The size of each write to a core's low L1 since its last launch, by address. Nothing else counts its args.
    using Sizes = std::map<uint32_t, uint32_t>;

    static constexpr uint32_t kLowBytes = L1::kBytes;

    Link(bool is_wormhole, Mailbox mailbox) : is_wormhole(is_wormhole), mailbox_(mailbox) {}
    Link(const Link&) = delete;

    void read(noc::Coord node, uint64_t address, std::span<uint8_t> to);
    void write(noc::Coord node, uint64_t address, std::span<const uint8_t> from);

    // Null detaches. The host knows DRAM by other coordinates than kernels do, so banks are added one by one.
    void attach(Memories* memories, uint32_t cb_base);
    void add_bank(noc::Coord node, uint64_t offset) { banks_.push_back({node, offset}); }

    // Calls `on_due` if cores have been told to go, and then has them report that they are done.
    void settle();
    const std::vector<noc::Coord>& started() const { return started_; }
    uint8_t* low_l1(noc::Coord node) { return low(node).bytes.data(); }
    const Sizes& sizes(noc::Coord node) { return low(node).sizes; }

    const bool is_wormhole;
    std::function<void()> on_first_go, on_due;
    std::vector<Write> stray_writes;  // the latest few that reached no core and no bank
    uint64_t transfers = 0;           // to or from the machine's memory

private:
    struct Low {
        Pages bytes{kLowBytes};
        Sizes sizes;
    };
    struct Bank {
        noc::Coord node;
        uint64_t offset;
    };

    Low& low(noc::Coord node) { return lows_[abi::pack_xy(node.x, node.y)]; }
    bool is_core(noc::Coord node) const;
    // Null unless these bytes are the machine's. Whatever was launched has then run.
    uint8_t* in_machine(noc::Coord node, uint64_t address, size_t bytes);

    const Mailbox mailbox_;
    Memories* memories_ = nullptr;
    uint32_t cb_base_ = 0;
    std::vector<Bank> banks_;
    std::map<uint16_t, Low> lows_;
    std::vector<noc::Coord> started_;
};

// The driver's calls carry no handle, so a process has one link.
inline Link* the_link = nullptr;

}  // namespace xbench::host
