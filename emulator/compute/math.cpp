// The operations that end in a tile register.
#include "compute/unit.h"
#include "compute/vector.h"

namespace xbench::compute {
namespace {

void require_floats(Format format) {
    if (is_integer(format)) throw Unsupported(join("arithmetic on ", name_of(format), " tiles"));
}

}  // namespace

// A tile's values as they reach a source register.
Format Unit::unpack(Port port, uint32_t cb, uint64_t offset, uint32_t row_bytes, Tile& tile) {
    const Format format = setup_.require_format(port, cb);
    decode(format, buffers_.input(cb, offset, extent(format, row_bytes)), row_bytes, tile);
    if (format == Format::kFloat32) {
        const uint32_t places =
            precision_.source_places(setup_.details().flags & kThroughBfloat16 ? Format::kBfloat16 : format);
        for (float& value : tile.values) value = truncated(value, places);
    }
    if (is_integer(format) && value_bytes(format) != (precision_.wide ? 4 : 2)) {
        throw Unsupported(join(name_of(format), " tiles in ", precision_.wide ? 32 : 16, "-bit tile registers"));
    }
    return format;
}

// Gives the bytes that it read.
Cycle Unit::unpack_floats(Port port, uint32_t cb, uint32_t index, Tile& tile) {
    require_floats(buffers_.format(cb));
    return tile_bytes(unpack(port, cb, buffers_.page_offset(cb, index), 0, tile));
}

Register& Unit::float_register(uint32_t index) {
    Register& held = registers_.write(index);
    require_floats(held.format);
    return held;
}

// From L1, through a source register, to a tile register. NaN arrives as infinity.
Tile& Unit::move_in(Port port, uint32_t cb, uint64_t offset, uint32_t row_bytes, uint32_t to) {
    Register& held = registers_.write(to);
    const Format format = unpack(port, cb, offset, row_bytes, held.tile);
    if (!is_integer(format)) {
        for (float& value : held.tile.values) value = value == value ? flushed(value) : truncated(value, 0);
    }
    held.format = is_integer(format) ? format : Format::kFloat32;
    held.reduced = false;
    pipeline_.unpack_and_compute(tile_bytes(format), 0, rates::kElementwiseCycles);
    return held.tile;
}

void Unit::load(Mode mode, uint32_t cb, uint32_t index, uint32_t to) {
    setup_.require(mode);
    // ttnn 0.81.1 gives wrong values for this on ttsim, so a pass here would mislead.
    if (mode.axis == Axis::kRow && precision_.wide && value_bytes(buffers_.format(cb)) < 4) {
        throw Unsupported(
            join("unary_bcast<ROW> of ", name_of(buffers_.format(cb)), " tiles with 32-bit accumulation"));
    }
    const Port port = mode.axis == Axis::kNone ? Port::kSrcA : Port::kSrcB;
    Tile& tile = move_in(port, cb, buffers_.page_offset(cb, index), 0, to);
    broadcast(mode.axis, 0, tile);
    transpose(tile, setup_.details().flags & kTransposeFaces, setup_.details().flags & kTransposeWithinFaces);
}

void Unit::binary(Mode mode, const uint32_t* cbs, const uint32_t* tiles, uint32_t to, uint32_t row) {
    setup_.require(mode);
    if (row >= kSide) throw Fault(join("a tile has no row ", row, " to broadcast"));
    if (row && buffers_.format(cbs[1]) == Format::kBfloat8)
        throw Fault("only row 0 of a bfloat8_b tile can be broadcast");
    Register& held = float_register(to);
    Tile operands[2];
    Cycle bytes[2] = {};
    for (uint32_t i = 0; i < 2; ++i) {
        if (mode.reuse != (i ? Reuse::kSecond : Reuse::kFirst)) {
            bytes[i] = unpack_floats(Port{i}, cbs[i], tiles[i], operands[i]);
            continue;
        }
        const uint32_t places = precision_.source_places(buffers_.format(cbs[i]));
        for (size_t n = 0; n < kValues; ++n) operands[i].values[n] = truncated(held.tile.values[n], places);
    }
    broadcast(mode.axis, row, operands[1]);

    // The multiplier has no way not to accumulate.
    const bool multiplies = mode.op == Operator::kMultiply;
    const bool reuses = mode.reuse != Reuse::kNone;
    if (reuses || !(multiplies || setup_.details().flags & kAccumulate)) held.tile = {};
    elementwise(mode.op, operands[0], operands[1], precision_, held.tile);
    held.reduced = false;
    pipeline_.unpack_and_compute(bytes[0], bytes[1],
                                 rates::kElementwiseCycles * ((multiplies ? precision_.phases : 1) + reuses));
}

// One step along the inner dimension: a column of `rows` tiles times a row of `columns` tiles.
void Unit::matmul_block(const uint32_t* cbs, const uint32_t* tiles, uint32_t to, uint32_t columns, uint32_t rows,
                        uint32_t depth) {
    setup_.require({Family::kMatmul});
    setup_.require_block(columns, rows);
    Tile left, right;
    Cycle left_bytes = 0, right_bytes = 0;
    const bool transposed = setup_.details().flags & kTransposeFaces;
    for (uint32_t column = 0; column < columns; ++column) {
        right_bytes = unpack_floats(Port::kSrcA, cbs[1], tiles[1] + column, right);
        transpose(right, transposed, transposed);
        for (uint32_t row = 0; row < rows; ++row) {
            if (column == 0 || rows > 1) left_bytes = unpack_floats(Port::kSrcB, cbs[0], tiles[0] + row * depth, left);
            Register& held = float_register(to + row * columns + column);
            matmul(left, right, precision_, held.tile);
            held.reduced = false;
        }
    }
    // The chip holds a tile of the shorter side while the longer side streams past.
    const bool holds_left = columns >= rows;
    for (uint32_t outer = 0; outer < std::min(rows, columns); ++outer) {
        for (uint32_t inner = 0; inner < std::max(rows, columns); ++inner) {
            pipeline_.unpack_and_compute(holds_left || !inner ? right_bytes : 0, !holds_left || !inner ? left_bytes : 0,
                                         rates::kMatmulCycles * precision_.phases);
        }
    }
}

void Unit::reduce_tile(Mode mode, const uint32_t* cbs, const uint32_t* tiles, uint32_t to) {
    setup_.require(mode);
    // A sum along rows is a matmul, with the data on the left.
    const bool sums = mode.op != Operator::kMax;
    const bool swapped = sums && mode.axis == Axis::kColumn;
    Tile data, scaler;
    const Cycle data_bytes = unpack_floats(swapped ? Port::kSrcB : Port::kSrcA, cbs[0], tiles[0], data);
    const Cycle scaler_bytes = unpack_floats(swapped ? Port::kSrcA : Port::kSrcB, cbs[1], tiles[1], scaler);
    const bool fresh = !registers_.read(to).written;
    Register& held = float_register(to);
    reduce(mode.op, mode.axis, data, precision_.source_places(buffers_.format(cbs[0])), scaler, precision_, fresh,
           held.tile);
    held.reduced = true;
    const Cycle pooling = (swapped ? 2 : 1) * rates::kPoolCycles * (sums ? precision_.phases : 1);
    const bool turns = !swapped && mode.axis != Axis::kRow;
    pipeline_.unpack_and_compute(data_bytes, scaler_bytes, pooling + (turns ? rates::kTransposeCycles / 2 : 0));
}

void Unit::vector(uint32_t function, uint32_t x, uint32_t y, uint32_t to, const VectorOptions& options) {
    const bool scalar = y == kScalarOperand;
    setup_.require_vector(function);
    Register& held = float_register(to);
    const auto input = [&](uint32_t index) -> const Tile& {
        const Register& source = registers_.read(index);
        require_floats(source.format);
        return source.tile;
    };
    Tile constant;
    if (scalar) std::fill_n(constant.values, kValues, options.p);
    const VectorFunction& it = vector_function(function);
    const Cycle count = apply(it, input(x), scalar ? constant : input(y), options, precision_.wide, held.tile);
    pipeline_.run(Engine::kMath, count * rates::kVectorsPerFace * it.cycles_per_vector);
}

}  // namespace xbench::compute
