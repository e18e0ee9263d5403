// One core's unpackers, matrix unit, vector unit and packer, driven by a compute kernel's traps.
//
// An operation changes L1 and the tile registers at once. Its time goes on the pipeline's clocks, and shows in when the
// kernel's pushes and pops are published, and in when the kernel ends.
#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "compute/buffers.h"
#include "compute/host.h"
#include "compute/matrix.h"
#include "compute/pipeline.h"
#include "compute/registers.h"
#include "compute/setup.h"

namespace xbench::compute {

// Its rows, its columns and the rows in one of its faces.
using TileShape = std::array<uint32_t, 3>;
constexpr TileShape kFullTile = {kSide, kSide, kFaceSide};

class Unit {
public:
    Unit(Host& host, const Costs& costs, bool record);
    Unit(const Unit&) = delete;
    Unit& operator=(const Unit&) = delete;

    void declare_cb(uint32_t cb, std::string_view dtype, bool backed_by_tensor, const TileShape& shape = kFullTile);

    Registers& registers() { return registers_; }
    Pipeline& pipeline() { return pipeline_; }
    uint64_t built_in_calls() const { return built_in_calls_; }  // of the vector functions in compute/vector.h

    // `a` is a0 to a7. Never blocks, and costs the processor nothing.
    void execute(uint32_t trap, const uint32_t* a, Cycle now);

    // Told of each reserve, push, wait and pop that completes. Gives when the CB's other side may see a push or a pop.
    Cycle after_cb_call(abi::Trap call, uint32_t cb, uint32_t pages, Cycle called, Cycle now);

    // See Buffers::reserve_before_pop. `free` counts pops that are not yet published.
    bool reserve_before_pop(uint32_t cb, uint32_t pages, int32_t free);

    // Gives when all the queued work is done.
    Cycle finish(Cycle now);

    Cycle busy(Engine engine) const { return pipeline_.busy(engine); }
    const std::vector<Span>& spans() const { return pipeline_.spans(); }

private:
    // unit.cpp
    void start_up(const uint32_t* a);
    void init(Mode mode, const Details& details);
    void switch_packer();
    void join_halves();
    [[noreturn]] void fail_for_room(const char* why) const;

    // math.cpp
    Precision precision() const { return {setup_.phases(), registers_.wide()}; }
    bool is_fast() const { return setup_.unpacking().flags & kFast; }
    bool unpacks_to_dest(uint32_t cb) const { return to_dest_ >> cb & 1 && !is_fast(); }
    void unpack(Port port, uint32_t cb, uint64_t offset, const Layout& layout, bool exact, Tile& tile);
    Cycle unpack_floats(Port port, uint32_t cb, uint32_t index, Tile& tile);
    bool goes_straight_to_dest(uint32_t cb);
    Tile& move_in(Port port, uint32_t cb, uint64_t offset, const Layout& layout, uint32_t to);
    void operate(const Operation& operation);
    void load(const Operation& operation);
    void binary(const Operation& operation);
    void matmul_block(const Operation& operation);
    void reduce_tile(const Operation& operation);
    void transpose_held(uint32_t index, bool faces);
    void vector(uint32_t function, uint32_t x, uint32_t y, uint32_t to, const VectorOptions& options);

    // pack.cpp
    void pack(uint32_t from, uint32_t cb, uint64_t offset, const Layout& layout);
    void pack_rows(uint32_t from, uint32_t cb, uint32_t page, uint32_t column, uint32_t width, uint32_t kept);
    void tilize(uint32_t in_cb, uint32_t width, uint32_t out_cb, uint32_t first_tile, uint32_t first_page);
    void untilize(uint32_t in_cb, uint32_t width, uint32_t out_cb);

    Host& host_;
    const Costs costs_;
    uint64_t built_in_calls_ = 0;
    Pipeline pipeline_;
    Buffers buffers_;
    Registers registers_;
    Setup setup_;
    std::deque<Operation> unpack_halves_, math_halves_;  // one is always empty
    uint64_t to_dest_ = 0;                               // a bit for each CB
    bool precise_block_floats_ = false;
    Axis pack_mask_ = Axis::kNone;
    Relu relu_ = Relu::kOff;
    float relu_threshold_ = 0;
    bool l1_accumulate_ = false;
};

}  // namespace xbench::compute
