#include "compute/unit.h"

namespace xbench::compute {
namespace {

bool is_matmul(Mode mode) {
    const bool sums_rows = mode.family == Family::kReduce && mode.op == Operator::kAdd && mode.axis == Axis::kColumn;
    return mode.family == Family::kMatmul || sums_rows;
}

}  // namespace

Unit::Unit(Host& host, const Costs& costs, bool record)
    : host_(host),
      costs_(costs),
      pipeline_(costs_, record),
      buffers_(host),
      registers_(host, pipeline_),
      setup_(host, buffers_) {}

void Unit::declare_cb(uint32_t cb, std::string_view dtype, bool backed_by_tensor, const TileShape& shape) {
    const auto [rows, columns, face_rows] = shape;
    if (!face_rows || face_rows > kFaceSide || (rows != face_rows && rows != 2 * face_rows) ||
        (columns != kFaceSide && columns != kSide))
        throw std::invalid_argument(join("there are no tiles of ", rows, "x", columns));
    buffers_.declare(cb, {parse_format(dtype), rows, columns, face_rows}, backed_by_tensor);
}

void Unit::start_up(const uint32_t* a) {
    setup_.start_up(a[0], a[1], a[2]);
    registers_.configure(a[3] & config::kWide, a[3] & config::kFullSync);
    precise_block_floats_ = a[3] & config::kPreciseBlockFloats;
    to_dest_ = uint64_t{a[5]} << 32 | a[4];
    pack_mask_ = Axis::kNone;
    relu_ = Relu::kOff;
    l1_accumulate_ = false;
    // Math resets its count of the tile registers, so it waits until the packer has given them all back.
    pipeline_.hold(Engine::kMath, pipeline_.free_at(Engine::kPack));
    pipeline_.configure(Engine::kUnpack, costs_.unpack_startup);
    pipeline_.configure(Engine::kMath, costs_.math_startup);
    pipeline_.configure(Engine::kPack, costs_.pack_startup);
}

void Unit::init(Mode mode, const Details& details) {
    const bool was_fast = is_fast();
    setup_.init(mode, details);
    if (!(details.flags & kMathOnly)) pipeline_.configure(Engine::kUnpack, costs_.unpack_init);
    if (!(details.flags & kUnpackOnly) && mode.family != Family::kNone)
        pipeline_.configure(Engine::kMath, costs_.math_init + (is_matmul(mode) ? costs_.matmul_init : 0));
    if (was_fast || is_fast()) {
        // These change how the tile registers are addressed, so math waits for the packer to empty them.
        pipeline_.hold(Engine::kMath, pipeline_.free_at(Engine::kPack));
        for (const Engine engine : kEngines) pipeline_.configure(engine, costs_.fast_init);
    }
}

// These few instructions queue behind the packer's work, where an init makes its thread wait for that.
void Unit::switch_packer() {
    pipeline_.issue(Engine::kPack, costs_.handshake);
    pipeline_.run(Engine::kPack, {0, costs_.switch_packer});
}

// Math knows the arithmetic and the register, and the unpacker knows the rest.
void Unit::join_halves() {
    constexpr size_t kMostHalves = 1024;
    if (unpack_halves_.size() + math_halves_.size() > kMostHalves)
        throw Fault("one thread's LLK calls go on and on, and the other thread never takes their tiles");
    if (unpack_halves_.empty() || math_halves_.empty()) return;
    Operation whole = unpack_halves_.front();
    const Operation math = math_halves_.front();
    unpack_halves_.pop_front();
    math_halves_.pop_front();
    if (whole.mode.family != math.mode.family || whole.mode.axis != math.mode.axis)
        throw Fault("the unpacker's LLK call and math's are halves of different operations");
    whole.mode = math.mode;
    whole.to = math.to;
    operate(whole);
}

void Unit::execute(uint32_t trap, const uint32_t* a, Cycle now) {
    pipeline_.advance(now);
    const Operation operation{std::bit_cast<Mode>(a[0]), {a[1], a[2]}, {a[3], a[4]}, a[5], a[6], a[7]};
    switch (static_cast<Trap>(trap)) {
        case Trap::kStartup:
            return start_up(a);
        case Trap::kInit:
            return init(operation.mode, {a[1], a[2], a[3], a[4]});
        case Trap::kSetWide:
            registers_.set_wide(a[0]);
            return pipeline_.configure(Engine::kMath, costs_.math_init);
        case Trap::kSetFormat:
            if (a[3] & reconfig::kShape) setup_.set_shape(Port{a[0]}, a[2]);
            if (a[3] & reconfig::kFormat && !setup_.set_format(Port{a[0]}, a[1], a[2])) return;
            if (Port{a[0]} == Port::kPacker) return pipeline_.configure(Engine::kPack, costs_.pack_reconfig);
            return pipeline_.configure(Engine::kUnpack, costs_.unpack_reconfig);
        case Trap::kSetPackLayout:
            setup_.set_pack_layout(PackLayout{a[0]});
            return pipeline_.configure(Engine::kPack, costs_.pack_init);
        case Trap::kSetPackMask:
            pack_mask_ = static_cast<Axis>(a[0]);
            return switch_packer();
        case Trap::kSetRelu:
            relu_ = Relu{a[0]};
            relu_threshold_ = from_bits(a[1] << 16);
            return switch_packer();
        case Trap::kSetL1Accumulate:
            l1_accumulate_ = a[0];
            return switch_packer();

        case Trap::kAcquire:
            return registers_.acquire();
        case Trap::kCommit:
            return registers_.commit();
        case Trap::kWait:
            return registers_.wait();
        case Trap::kRelease:
            return registers_.release();

        case Trap::kOperate:
            return operate(operation);
        case Trap::kUnpackHalf:
            unpack_halves_.push_back(operation);
            return join_halves();
        case Trap::kMathHalf:
            math_halves_.push_back(operation);
            return join_halves();
        case Trap::kTransposeHeld:
            return transpose_held(a[0], a[1]);
        case Trap::kVectorInit:
            setup_.init_vector(a[0]);
            return pipeline_.vector(costs_.vector_init);
        case Trap::kVector:
            ++built_in_calls_;
            return vector(a[0], a[1], a[2], a[3], {from_bits(a[4]), from_bits(a[5]), Faces{a[6]}, Store{a[7]}});

        case Trap::kPack:
            setup_.require_pack_layout(PackLayout::kTiles);
            return pack(a[0], a[1], a[2] == kNextPage ? buffers_.take_pages(a[1], 1) : buffers_.page_offset(a[1], a[2]),
                        buffers_.layout(a[1]));
        case Trap::kPackRows:
            setup_.require_pack_layout(PackLayout::kRows);
            return pack_rows(a[0], a[1], a[2], a[3], a[4], a[5]);
        case Trap::kTilize:
            return tilize(a[0], a[1], a[2], a[3], a[4]);
        case Trap::kUntilize:
            return untilize(a[0], a[1], a[2]);

        case Trap::kUnsupported:
            throw Unsupported(host_.text_at(a[0]));
    }
    throw Fault(join("there is no compute trap ", trap));
}

bool Unit::reserve_before_pop(uint32_t cb, uint32_t pages, int32_t free) {
    if (!buffers_.reserve_before_pop(cb, pages, free)) return false;
    registers_.stall_packer();
    return true;
}

void Unit::fail_for_room(const char* why) const {
    throw Fault(join("the packer waits for ever for room in CB ", buffers_.owing(),
                     ", which is full of this kernel's own pages. ", why));
}

Cycle Unit::after_cb_call(abi::Trap call, uint32_t cb, uint32_t pages, Cycle called, Cycle now) {
    if (call == abi::Trap::kCbPop && !unpack_halves_.empty())
        throw Unsupported("a pop between an operation's llk_unpack call and its llk_math call");
    pipeline_.advance(called);
    const bool owed = buffers_.owes_pop(cb);
    buffers_.note(call, cb, pages);
    if (owed && call == abi::Trap::kCbPop) {
        pipeline_.hold(Engine::kPack, pipeline_.free_at(Engine::kUnpack));
        if (buffers_.owing() == kNoCb) registers_.resume_packer();
    }
    switch (call) {
        case abi::Trap::kCbReserve:
            pipeline_.wait(Engine::kPack, now > called ? now : 0, now);
            return now;
        case abi::Trap::kCbWait:
            pipeline_.wait(Engine::kUnpack, host_.cb_state(cb).last_push, now);
            return now;
        case abi::Trap::kCbPush:
            return std::max(now, pipeline_.publish(Engine::kPack));
        default:
            return std::max(now, pipeline_.publish(Engine::kUnpack));
    }
}

Cycle Unit::finish(Cycle now) {
    if (buffers_.owing() != kNoCb) fail_for_room("The kernel ends without popping them");
    if (!unpack_halves_.empty() || !math_halves_.empty())
        throw Fault("the kernel ends with an LLK call of the unpacker or of math that the other thread never matches");
    registers_.finish();
    pipeline_.advance(now);
    return std::max(now, pipeline_.drained());
}

}  // namespace xbench::compute
