#include "compute/setup.h"

namespace xbench::compute {
namespace {

template <typename Enum>
const char* pick(Enum value, std::initializer_list<const char*> words) {
    return static_cast<size_t>(value) < words.size() ? words.begin()[static_cast<size_t>(value)] : "?";
}

// The call that sets this mode up, as a kernel writes it.
std::string init_call(Mode mode) {
    const char* op = pick(mode.op, {"", "add", "sub", "mul"});
    switch (mode.family) {
        case Family::kBinary:
            if (mode.op == Operator::kNone)
                return mode.reuse == Reuse::kNone ? "llk_unpack_AB_init" : "llk_unpack_A_init";
            if (mode.reuse != Reuse::kNone)
                return join(op, "_reuse_dest_init<DEST_TO_SRC", pick(mode.reuse, {"", "A", "B"}), ">");
            return join(op, pick(mode.axis, {"", "_bcast_cols", "_bcast_rows", "_bcast_scalar"}), "_init");
        case Family::kBroadcast:
            return join("unary_bcast_init<", pick(mode.axis, {"NONE", "COL", "ROW", "SCALAR"}), ">");
        case Family::kReduce:
            return join("reduce_init<", mode.op == Operator::kMax ? "MAX" : "SUM", ", REDUCE_",
                        pick(mode.axis, {"", "ROW", "COL", "SCALAR"}), ">");
        case Family::kCopy:
            return "copy_init";
        case Family::kTranspose:
            return "transpose_init";
        case Family::kTransposeHeld:
            return "transpose_dest_init";
        case Family::kMatmul:
            return "matmul_init";
        case Family::kTilize:
            return "tilize_init";
        case Family::kUntilize:
            return "untilize_init";
        default:
            return "none";
    }
}

// The unpackers do not know which arithmetic follows.
uint32_t as_unpacker_sees(Mode mode) {
    if (mode.family == Family::kBinary) mode.op = Operator::kNone;
    return mode.word();
}

// To math, a tile that the unpacker has rearranged is a tile to copy.
uint32_t as_math_sees(Mode mode) {
    const bool copies = mode.family == Family::kTranspose || mode.family == Family::kUntilize;
    return (copies ? Mode{Family::kCopy} : mode).word();
}

}  // namespace

void Setup::start_up(uint32_t src_a_cb, uint32_t src_b_cb, uint32_t packer_cb) {
    format_cbs_ = shape_cbs_ = {src_a_cb, src_b_cb, packer_cb};
    pack_layout_ = PackLayout::kTiles;
    started_ = true;
}

void Setup::init(Mode mode, const Details& details) {
    require_started();
    if (!(details.flags & kUnpackOnly)) math_ = {mode, details};
    if (details.flags & kMathOnly) return;
    const Family before = unpack_.mode.family;
    const bool rearranges = before == Family::kTilize || before == Family::kUntilize;
    if (rearranges && mode.family != before && mode.family != Family::kNone && enforced()) {
        throw Fault(Guard::kInit, join(init_call(mode), " follows ", init_call(unpack_.mode), " without ",
                                       before == Family::kTilize ? "tilize_uninit" : "untilize_uninit"));
    }
    unpack_ = {mode, details};
}

void Setup::init_vector(uint32_t function) {
    vector_function(function);
    vector_inits_.set(function);
}

bool Setup::set_format(Port port, uint32_t old_cb, uint32_t new_cb) {
    if (old_cb != kNoCb && buffers_.same_format(old_cb, new_cb)) return false;
    format_cbs_.at(static_cast<size_t>(port)) = new_cb;
    return true;
}

void Setup::require_started() const {
    if (!started_ && enforced())
        throw Fault(Guard::kInit, "the kernel has not called compute_kernel_hw_startup, which must come first");
}

void Setup::require(Mode mode) const {
    const bool math_agrees = as_math_sees(mode) == as_math_sees(math_.mode);
    const bool unpacker_agrees =
        mode.family == Family::kTransposeHeld || as_unpacker_sees(mode) == as_unpacker_sees(unpack_.mode);
    if ((math_agrees && unpacker_agrees) || !enforced()) return;
    require_started();
    throw Fault(Guard::kInit, join("this operation needs ", init_call(mode), ", but the init in force is ",
                                   init_call(math_agrees ? unpack_.mode : math_.mode)));
}

void Setup::require_block(uint32_t columns, uint32_t rows) const {
    const Details& block = unpack_.details;
    if ((columns != block.columns || rows != block.rows) && enforced()) {
        throw Fault(Guard::kInit, join("the block is ", rows, "x", columns, " tiles, but its init was for ", block.rows,
                                       "x", block.columns));
    }
}

void Setup::require_vector(uint32_t function) const {
    require_started();
    const VectorFunction& it = vector_function(function);
    if (it.needs_init && !vector_inits_[function] && enforced()) {
        throw Fault(Guard::kInit,
                    join("the kernel has not called the init for ", it.name, ", which loads constants that it needs"));
    }
}

void Setup::require_pack_layout(PackLayout layout) const {
    if (layout == pack_layout_ || !enforced()) return;
    throw Fault(Guard::kInit,
                join("the packer is set up to ", pick(pack_layout_, {"pack tiles", "tilize", "untilize"}), ": call ",
                     layout == PackLayout::kTiles ? pick(pack_layout_, {"", "tilize_uninit", "pack_untilize_uninit"})
                                                  : pick(layout, {"", "tilize_init", "pack_untilize_dest_init"}),
                     " first"));
}

// An unpacker steps from face to face by the height that it was set up for.
void Setup::require_faces(Port port, uint32_t cb) const {
    const uint32_t set_from = shape_cbs_[static_cast<size_t>(port)];
    const Layout& layout = buffers_.layout(cb);
    if (!buffers_.declared(set_from) || layout.values() == layout.face_rows * kFaceSide) return;
    const uint32_t face_rows = buffers_.face_rows(set_from);
    if (face_rows == layout.face_rows || !enforced()) return;
    throw Fault(Guard::kInit, join("CB ", cb, " has faces of ", layout.face_rows, " rows, but ",
                                   pick(port, {"SrcA", "SrcB"}), " is set up for CB ", set_from, ", whose faces have ",
                                   face_rows, ": call reconfig_full_operand_src", pick(port, {"a", "b"}), " first"));
}

Format Setup::require_format(Port port, uint32_t cb) const {
    const Format format = buffers_.format(cb);
    const uint32_t set_from = format_cbs_[static_cast<size_t>(port)];
    if (buffers_.same_format(set_from, cb) || !enforced()) return format;
    require_started();
    throw Fault(
        Guard::kInit,
        join("CB ", cb, " holds ", name_of(format), ", but ", pick(port, {"SrcA", "SrcB", "the packer"}),
             " is set up for CB ", set_from, ", which ", buffers_.describe(set_from), ": call ",
             pick(port, {"reconfig_data_format_srca", "reconfig_data_format_srcb", "pack_reconfig_data_format"}),
             " first"));
}

}  // namespace xbench::compute
