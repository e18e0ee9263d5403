// The packers, which move values from Dst to L1. Wormhole has four. Blackhole has one that reads four rows at a time.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "tensix/packing.h"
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
        Edges::Place place = {};
    };

    struct Setup {
        Encoding how;
        Edges edges;
        uint32_t base, x, y, z, w;  // the strides in Dst
        uint32_t value_bytes, first_row, row_step;
    };

    Setup read_setup(const Thread& thread, uint32_t packer) const;
    Stream open(const Thread& thread, uint32_t packer, Format format) const;
    Runs find_runs(const Thread& thread, const Setup& setup, uint32_t word) const;
    // Gives how many bytes it writes.
    uint32_t pack(Thread& thread, uint32_t packer, uint32_t word, const Setup& setup);
    // Moves `address` on, and gives the bytes that it passes.
    Range advance(const Thread& thread, uint32_t& address, uint32_t bytes, const Packing& job);
    void tell_all();

    State& state_;
    std::array<std::optional<Stream>, 4> streams_;
    std::array<Cached<Setup>, 4> setups_;
    double free_ = 0;

    Origin untold_origin_{};
    std::vector<TileAccess> untold_;
};

}  // namespace xbench::tensix
