// The operations that end in a tile register.
#include "compute/unit.h"
#include "compute/vector.h"
#include "compute/work.h"

namespace xbench::compute {

// A tile's values as they reach a source register or, if `exact`, as they go straight to a tile register.
void Unit::unpack(Port port, uint32_t cb, uint64_t offset, const Layout& layout, bool exact, Tile& tile) {
    if (registers_.math_is_stalled())
        fail_for_room("It pops them only after more work than the tile registers can hold");
    const Format format = setup_.require_format(port, cb);
    decode(layout, buffers_.input(cb, offset, layout.extent()), tile);
    if (format == Format::kFloat32 && !exact) {
        const uint32_t places = precision().source_places(is_fast() ? Format::kBfloat16 : format);
        for (float& value : tile.values) value = truncated(value, places);
    }
}

// For the matrix unit. Gives the bytes that it read.
Cycle Unit::unpack_floats(Port port, uint32_t cb, uint32_t index, Tile& tile) {
    const Layout& layout = buffers_.layout(cb);
    if (is_integer(layout.format)) throw Unsupported(join("arithmetic on ", name_of(layout.format), " tiles"));
    if (unpacks_to_dest(cb) && host_.enforces(Guard::kInit)) {
        throw Fault(Guard::kInit, join("CB ", cb, " is in unpack_to_dest_mode, so its tiles cannot reach the matrix ",
                                       "unit. Give the buffer a second index for this operation"));
    }
    setup_.require_faces(port, cb);
    unpack(port, cb, buffers_.page_offset(cb, index), layout, false, tile);
    return layout.bytes();
}

bool Unit::goes_straight_to_dest(uint32_t cb) {
    const Format format = buffers_.format(cb);
    return unpacks_to_dest(cb) || (is_integer(format) && value_bits(format) == 32);
}

// From L1 to a tile register. A float that goes through a source register on the way arrives as infinity if it is NaN.
Tile& Unit::move_in(Port port, uint32_t cb, uint64_t offset, const Layout& layout, uint32_t to) {
    const Format format = layout.format;
    const bool exact = is_integer(format) || unpacks_to_dest(cb);
    if (exact && format != Format::kUint16 && !registers_.wide())
        throw Unsupported(join("exact ", name_of(format), " values in 16-bit tile registers"));
    Register& held = registers_.write(to);
    unpack(port, cb, offset, layout, exact, held.tile);
    if (!exact) {
        for (float& value : held.tile.values) value = value == value ? flushed(value) : truncated(value, 0);
    } else if (format == Format::kUint16 && registers_.wide()) {
        for (float& value : held.tile.values) value = from_bits(bits_of(value) | bits_of(value) >> 16);
    } else if (format == Format::kInt8) {
        // Both are a sign and a magnitude.
        for (float& value : held.tile.values)
            value = from_bits((bits_of(value) << 24 & kSignBit) | (bits_of(value) & 0x7F));
    }
    held.reduced = false;
    if (!is_fast() && goes_straight_to_dest(cb)) {
        pipeline_.unpack_to_register();
        return held.tile;
    }
    const Cycle call = is_fast() ? costs_.fast_call : layout.row_bytes ? costs_.tilize_call : costs_.copy_call;
    pipeline_.unpack_and_compute(unpack_work(costs_, call, layout.bytes()), elementwise_work(costs_, layout, 1, false));
    return held.tile;
}

void Unit::operate(const Operation& operation) {
    setup_.require(operation.mode);
    switch (operation.mode.family) {
        case Family::kBinary:
            return binary(operation);
        case Family::kMatmul:
            return matmul_block(operation);
        case Family::kReduce:
            return reduce_tile(operation);
        default:
            return load(operation);
    }
}

void Unit::load(const Operation& operation) {
    const uint32_t cb = operation.cbs[0];
    const Axis axis = operation.mode.axis;
    const Layout& layout = buffers_.layout(cb);
    // ttnn 0.81.1 gives wrong values for this on ttsim, so a pass here would mislead.
    if (axis == Axis::kRow && registers_.wide() && value_bits(layout.format) < 32)
        throw Unsupported(join("unary_bcast<ROW> of ", name_of(layout.format), " tiles with 32-bit accumulation"));
    const bool straight = goes_straight_to_dest(cb), through_a = axis == Axis::kNone || straight;
    Tile& tile = move_in(through_a ? Port::kSrcA : Port::kSrcB, cb, buffers_.page_offset(cb, operation.tiles[0]),
                         layout, operation.to);
    broadcast(axis, 0, tile);
    const uint32_t flags = setup_.unpacking().flags;
    transpose(tile, flags & kTransposeFaces, flags & kTransposeWithinFaces);
    if (straight) pipeline_.run(Engine::kMath, rearranging_work(costs_, layout, axis, flags & kTransposeWithinFaces));
}

void Unit::binary(const Operation& operation) {
    const auto& [mode, cbs, tiles, to, row, _] = operation;
    if (row >= kSide) throw Fault(join("a tile has no row ", row, " to broadcast"));
    if (row && is_block_float(buffers_.format(cbs[1])))
        throw Fault(join("only row 0 of a ", name_of(buffers_.format(cbs[1])), " tile can be broadcast"));
    Register& held = registers_.write(to);
    Tile operands[2];
    Cycle bytes[2] = {};
    for (uint32_t i = 0; i < 2; ++i) {
        if (mode.reuse != (i ? Reuse::kSecond : Reuse::kFirst)) {
            bytes[i] = unpack_floats(Port{i}, cbs[i], tiles[i], operands[i]);
            continue;
        }
        const uint32_t places = precision().source_places(buffers_.format(cbs[i]));
        for (size_t n = 0; n < kValues; ++n) operands[i].values[n] = truncated(held.tile.values[n], places);
    }
    const uint32_t flags = setup_.unpacking().flags;
    transpose(operands[0], flags & kTransposeFaces, flags & kTransposeWithinFaces);
    broadcast(mode.axis, row, operands[1]);

    // The multiplier has no way not to accumulate.
    const bool multiplies = mode.op == Operator::kMultiply;
    const bool reuses = mode.reuse != Reuse::kNone;
    if (reuses || !(multiplies || setup_.accumulates())) held.tile = {};
    elementwise(mode.op, operands[0], operands[1], precision(), held.tile);
    held.reduced = false;
    pipeline_.unpack_and_compute(
        unpack_work(costs_, reuses ? costs_.copy_call : costs_.unpack_call, bytes[0], bytes[1]),
        elementwise_work(costs_, buffers_.layout(cbs[0]), multiplies ? setup_.phases() : 1, reuses));
}

// One step along the inner dimension: a column of `rows` tiles times a row of `columns` tiles.
void Unit::matmul_block(const Operation& operation) {
    const auto& [_, cbs, tiles, to, block, depth] = operation;
    const uint32_t rows = block >> kRowsShift, columns = block % (1 << kRowsShift);
    setup_.require_block(columns, rows);
    const bool transposed = setup_.unpacking().flags & kTransposeFaces;
    Tile tile;
    Cycle left_bytes = 0, right_bytes = 0;
    // One for each row. They are too large for the stack, and for each core to have its own.
    static thread_local std::vector<Factor> lefts;
    for (uint32_t row = 0; row < rows; ++row) {
        registers_.read(to + row * columns);  // so that a wrong size faults before it takes memory
        if (lefts.size() <= row) lefts.emplace_back();
        left_bytes = unpack_floats(Port::kSrcB, cbs[0], tiles[0] + row * depth, tile);
        prepare_left(tile, precision(), lefts[row]);
    }
    for (uint32_t column = 0; column < columns; ++column) {
        right_bytes = unpack_floats(Port::kSrcA, cbs[1], tiles[1] + column, tile);
        transpose(tile, transposed, transposed);
        Factor right;
        prepare_right(tile, precision(), right);
        for (uint32_t row = 0; row < rows; ++row) {
            Register& held = registers_.write(to + row * columns + column);
            matmul(lefts[row], right, precision(), held.tile);
            held.reduced = false;
        }
    }
    // The chip holds a tile of the shorter side while the longer side streams past.
    const bool holds_left = columns >= rows;
    const Cycle product = matmul_cycles(costs_, buffers_.layout(cbs[0]), buffers_.layout(cbs[1]), setup_.phases());
    const Cycle gap = costs_.matmul_gap + (rows * columns == 1 ? costs_.matmul_alone : 0);
    for (uint32_t outer = 0; outer < std::min(rows, columns); ++outer) {
        for (uint32_t inner = 0; inner < std::max(rows, columns); ++inner) {
            const bool first = !outer && !inner;
            pipeline_.unpack_and_compute(
                unpack_work(costs_, inner ? 0 : costs_.unpack_call, holds_left || !inner ? right_bytes : 0,
                            !holds_left || !inner ? left_bytes : 0),
                {first ? costs_.math_call : 0, product + (first ? gap : 0)});
        }
    }
}

void Unit::reduce_tile(const Operation& operation) {
    const auto& [mode, cbs, tiles, to, _, __] = operation;
    // A sum along rows is a matmul, with the data on the left.
    const bool sums = mode.op != Operator::kMax;
    const bool swapped = sums && mode.axis == Axis::kColumn;
    Tile data, scaler;
    const Cycle data_bytes = unpack_floats(swapped ? Port::kSrcB : Port::kSrcA, cbs[0], tiles[0], data);
    const Cycle scaler_bytes = unpack_floats(swapped ? Port::kSrcA : Port::kSrcB, cbs[1], tiles[1], scaler);
    const uint32_t rows = buffers_.layout(cbs[0]).rows;
    if (!sums) std::fill(data[rows], data[kSide], from_bits(kSignBit | kExponentBits));
    const bool fresh = !registers_.read(to).written;
    Register& held = registers_.write(to);
    reduce(mode.op, mode.axis, data, buffers_.layout(cbs[0]), scaler, precision(), fresh, held.tile);
    held.reduced = true;
    pipeline_.unpack_and_compute(unpack_work(costs_, costs_.unpack_call, data_bytes, scaler_bytes),
                                 reduce_work(costs_, buffers_.layout(cbs[0]), mode, setup_.phases()));
}

void Unit::transpose_held(uint32_t index, bool faces) {
    setup_.require({Family::kTransposeHeld});
    transpose(registers_.write(index).tile, faces, true);
    pipeline_.run(Engine::kMath, rearranging_work(costs_, {}, Axis::kNone, true));
}

void Unit::vector(uint32_t function, uint32_t x, uint32_t y, uint32_t to, const VectorOptions& options) {
    const bool scalar = y == kScalarOperand;
    setup_.require_vector(function);
    Register& held = registers_.write(to);
    const auto input = [&](uint32_t index) -> const Tile& { return registers_.read(index).tile; };
    Tile constant;
    if (scalar) std::fill_n(constant.values, kValues, options.p);
    apply(vector_function(function), input(x), scalar ? constant : input(y), options, registers_.wide(), held.tile);
    pipeline_.vector(cycles_of(options));
}

}  // namespace xbench::compute
