#include "compute/unit.h"

namespace xbench::compute {

Unit::Unit(Host& host, const Options& options)
    : host_(host),
      check_init_(options.check_init),
      pipeline_(options.record),
      buffers_(host, options.check_tiles),
      registers_(pipeline_, options.check_registers),
      setup_(buffers_, options.check_init) {}

void Unit::declare_cb(uint32_t cb, std::string_view dtype, bool backed_by_tensor) {
    buffers_.declare(cb, parse_format(dtype), backed_by_tensor);
}

void Unit::execute(uint32_t trap, const uint32_t* a, Cycle now) {
    pipeline_.advance(now);
    const auto mode = std::bit_cast<Mode>(a[0]);
    switch (static_cast<Trap>(trap)) {
        case Trap::kStartup:
            setup_.start_up(a[0], a[1], a[2]);
            precision_ = {std::clamp(a[3], 1u, 4u), a[4] != 0};
            registers_.configure(a[4], a[5]);
            pack_mask_ = Axis::kNone;
            relu_ = Relu::kOff;
            l1_accumulate_ = false;
            for (Engine engine : {Engine::kUnpack, Engine::kMath, Engine::kPack})
                pipeline_.run(engine, rates::kInitCycles);
            return;
        case Trap::kInit:
            setup_.init(mode, {a[1], a[2], a[3], a[4]});
            for (Engine engine : {Engine::kUnpack, Engine::kMath}) pipeline_.run(engine, rates::kInitCycles);
            return;
        case Trap::kSetFormat:
            if (setup_.set_format(Port{a[0]}, a[1], a[2])) {
                pipeline_.run(Port{a[0]} == Port::kPacker ? Engine::kPack : Engine::kUnpack, rates::kInitCycles);
            }
            return;
        case Trap::kSetPackLayout:
            setup_.set_pack_layout(PackLayout{a[0]});
            return pipeline_.run(Engine::kPack, rates::kInitCycles);
        case Trap::kSetPackMask:
            pack_mask_ = static_cast<Axis>(a[0]);
            return pipeline_.run(Engine::kPack, rates::kCallCycles);
        case Trap::kSetRelu:
            relu_ = Relu{a[0]};
            relu_threshold_ = from_bits(a[1] << 16);
            return pipeline_.run(Engine::kPack, rates::kCallCycles);
        case Trap::kSetL1Accumulate:
            l1_accumulate_ = a[0];
            return pipeline_.run(Engine::kPack, rates::kCallCycles);

        case Trap::kAcquire:
            return registers_.acquire();
        case Trap::kCommit:
            return registers_.commit();
        case Trap::kWait:
            return registers_.wait();
        case Trap::kRelease:
            return registers_.release();

        case Trap::kLoad:
            return load(mode, a[1], a[2], a[3]);
        case Trap::kBinary:
            return binary(mode, a + 1, a + 3, a[5], a[6]);
        case Trap::kMatmul:
            return matmul_block(a, a + 2, a[4], a[5], a[6], a[7]);
        case Trap::kReduce:
            return reduce_tile(mode, a + 1, a + 3, a[5]);
        case Trap::kTransposeHeld:
            setup_.require({Family::kTransposeHeld});
            transpose(registers_.write(a[0]).tile, true, true);
            return pipeline_.run(Engine::kMath, rates::kTransposeCycles);
        case Trap::kVectorInit:
            setup_.init_vector(a[0]);
            return pipeline_.run(Engine::kMath, rates::kCallCycles);
        case Trap::kVector:
            return vector(a[0], a[1], a[2], a[3], {from_bits(a[4]), from_bits(a[5]), Faces{a[6]}, Store{a[7]}});

        case Trap::kPack:
            setup_.require_pack_layout(PackLayout::kTiles);
            return pack(a[0], a[1], buffers_.page_offset(a[1], a[2] == kNextPage ? buffers_.take_pages(a[1], 1) : a[2]),
                        0);
        case Trap::kPackRows:
            setup_.require_pack_layout(PackLayout::kRows);
            return pack_rows(a[0], a[1], a[2], a[3], a[4]);
        case Trap::kTilize:
            return tilize(a[0], a[1], a[2], a[3], a[4]);
        case Trap::kUntilize:
            return untilize(a[0], a[1], a[2]);
    }
    throw Fault(join("there is no compute trap ", trap));
}

Cycle Unit::after_cb_call(abi::Trap call, uint32_t cb, uint32_t pages, Cycle called, Cycle now) {
    buffers_.note(call, cb, pages);
    switch (call) {
        case abi::Trap::kCbReserve:
            pipeline_.packer_waited(called, now);
            return now;
        case abi::Trap::kCbWait:
            pipeline_.unpacker_waited(called, now, host_.cb_state(cb).last_push);
            return now;
        case abi::Trap::kCbPush:
            return std::max(now, pipeline_.free_at(Engine::kPack));
        default:
            return std::max(now, pipeline_.free_at(Engine::kUnpack));
    }
}

Cycle Unit::finish(Cycle now) {
    registers_.finish();
    return std::max(now, pipeline_.drained());
}

}  // namespace xbench::compute
