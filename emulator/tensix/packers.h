// The packers, which move values from Dst to L1. Wormhole has four. Blackhole has one that reads four rows at a time.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "tensix/encoding.h"
#include "tensix/state.h"

namespace xbench::tensix {

class Packers {
public:
    explicit Packers(State& state) : state_(state) {}

    void execute(Thread& thread, uint32_t word);

    // A tile takes many instructions, and the observer hears of their bytes together. This tells it of what is left.
    void tell() {
        if (!untold_.empty()) tell_all();
    }

private:
    // Where a packer has got to in the tile that it is writing.
    struct Stream {
        uint32_t data, exponents;
        uint32_t row = 0, column = 0;  // for the edge masks
    };

    // Values that lie side by side in a row of Dst.
    struct Run {
        uint32_t row, column, count;
    };

    Encoding encoding(const Thread& thread, uint32_t packer) const;
    Stream open(const Thread& thread, uint32_t packer, Format format) const;
    void find_runs(const Thread& thread, uint32_t packer, uint32_t word, Format format);
    // Gives how many bytes it writes.
    uint32_t pack(Thread& thread, uint32_t packer, uint32_t word, const Encoding& how);
    bool mask_edges(const Thread& thread, uint32_t packer, const Encoding& how);
    // Moves `address` on, and gives the bytes that it passes.
    uint8_t* advance(const Thread& thread, uint32_t& address, uint32_t bytes, const Encoding& how, bool is_masked);
    void tell_all();

    State& state_;
    std::array<std::optional<Stream>, 4> streams_;
    std::vector<Run> runs_;
    std::vector<uint32_t> values_;
    double free_ = 0;

    Origin untold_origin_{};
    std::vector<TileAccess> untold_;
};

}  // namespace xbench::tensix
