// One core's unpackers, matrix unit, vector unit and packer, driven by a compute kernel's traps.
//
// An operation changes L1 and the tile registers at once. Its time goes on the pipeline's clocks, and shows in when the
// kernel's pushes and pops are published, and in when the kernel ends.
#pragma once

#include <string_view>
#include <vector>

#include "compute/buffers.h"
#include "compute/host.h"
#include "compute/matrix.h"
#include "compute/pipeline.h"
#include "compute/registers.h"
#include "compute/setup.h"

namespace xbench::compute {

class Unit {
public:
    Unit(Host& host, const Options& options);
    Unit(const Unit&) = delete;
    Unit& operator=(const Unit&) = delete;

    void declare_cb(uint32_t cb, std::string_view dtype, bool backed_by_tensor);

    // `a` is a0 to a7. Never blocks, and costs the processor nothing.
    void execute(uint32_t trap, const uint32_t* a, Cycle now);

    // Told of each reserve, push, wait and pop that completes. Gives when the CB's other side may see a push or a pop.
    Cycle after_cb_call(abi::Trap call, uint32_t cb, uint32_t pages, Cycle called, Cycle now);

    // Gives when all the queued work is done.
    Cycle finish(Cycle now);

    Cycle busy(Engine engine) const { return pipeline_.busy(engine); }
    const std::vector<Span>& spans() const { return pipeline_.spans(); }

private:
    // math.cpp
    Format unpack(Port port, uint32_t cb, uint64_t offset, uint32_t row_bytes, Tile& tile);
    Cycle unpack_floats(Port port, uint32_t cb, uint32_t index, Tile& tile);
    Register& float_register(uint32_t index);
    Tile& move_in(Port port, uint32_t cb, uint64_t offset, uint32_t row_bytes, uint32_t to);
    void load(Mode mode, uint32_t cb, uint32_t index, uint32_t to);
    void binary(Mode mode, const uint32_t* cbs, const uint32_t* tiles, uint32_t to, uint32_t row);
    void matmul_block(const uint32_t* cbs, const uint32_t* tiles, uint32_t to, uint32_t columns, uint32_t rows,
                      uint32_t depth);
    void reduce_tile(Mode mode, const uint32_t* cbs, const uint32_t* tiles, uint32_t to);
    void vector(uint32_t function, uint32_t x, uint32_t y, uint32_t to, const VectorOptions& options);

    // pack.cpp
    void pack(uint32_t from, uint32_t cb, uint64_t offset, uint32_t row_bytes);
    void pack_rows(uint32_t from, uint32_t cb, uint32_t row, uint32_t column, uint32_t width);
    void pass_through(uint32_t in_cb, uint64_t in_offset, uint32_t row_bytes);
    void tilize(uint32_t in_cb, uint32_t width, uint32_t out_cb, uint32_t first_tile, uint32_t first_page);
    void untilize(uint32_t in_cb, uint32_t width, uint32_t out_cb);

    Host& host_;
    bool check_init_;
    Pipeline pipeline_;
    Buffers buffers_;
    Registers registers_;
    Setup setup_;
    Precision precision_;
    Axis pack_mask_ = Axis::kNone;
    Relu relu_ = Relu::kOff;
    float relu_threshold_ = 0;
    bool l1_accumulate_ = false;
};

}  // namespace xbench::compute
