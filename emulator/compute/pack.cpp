// The operations that end in a CB.
#include "compute/unit.h"

namespace xbench::compute {
namespace {

void keep_only(Axis axis, Tile& tile) {
    for (uint32_t row = 0; row < kSide; ++row) {
        const uint32_t kept = row && axis != Axis::kColumn ? 0 : axis == Axis::kRow ? kSide : 1;
        std::fill(tile[row] + kept, tile[row] + kSide, 0.0f);
    }
}

void rectify(Relu relu, float threshold, Tile& tile) {
    const float low = relu == Relu::kAboveThreshold ? threshold : 0;
    const bool capped = relu == Relu::kUpToThreshold;
    for (float& value : tile.values) value = value <= low ? 0 : capped && value > threshold ? threshold : value;
}

uint32_t row_bytes_of(Format format, uint32_t width) {
    if (format == Format::kBfloat8) throw Fault("a row-major CB cannot hold bfloat8_b");
    // More than L1 could hold, and small enough for the arithmetic on offsets.
    constexpr uint32_t kMaxWidth = 1 << 16;
    if (width == 0 || width > kMaxWidth) throw Fault(join("a block cannot be ", width, " tiles wide"));
    return width * kSide * value_bytes(format);
}

// Where a tile starts in row-major blocks that are each one tile high.
uint64_t block_offset(Format format, uint32_t row_bytes, uint64_t row, uint64_t column) {
    return (row * row_bytes + column * value_bytes(format)) * kSide;
}

}  // namespace

void Unit::pack(uint32_t from, uint32_t cb, uint64_t offset, uint32_t row_bytes) {
    const Register& held = registers_.pack(from);
    const Format format = setup_.require_format(Port::kPacker, cb);
    if (is_integer(format) || is_integer(held.format)) {
        if (held.written && held.format != format) {
            throw Unsupported(join("packing ", is_integer(held.format) ? name_of(held.format) : "float", " values as ",
                                   name_of(format)));
        }
        if (relu_ != Relu::kOff) throw Unsupported("the packer's ReLU on integers");
    }
    if (l1_accumulate_ && format != Format::kBfloat16 && format != Format::kFloat32) {
        throw Unsupported(join("accumulating ", name_of(format), " in L1"));
    }
    if (check_init_ && pack_mask_ != Axis::kNone && held.written && !held.reduced) {
        throw Fault(Guard::kInit,
                    "the packer is set up for a reduction, and would zero most of this tile: call reduce_uninit first");
    }

    uint8_t* bytes = buffers_.output(cb, offset, extent(format, row_bytes));
    Tile tile = held.tile;
    if (pack_mask_ != Axis::kNone) keep_only(pack_mask_, tile);
    if (format == Format::kBfloat16) {
        for (float& value : tile.values) value = flushed(rounded(value, kBfloat16Places));
    }
    if (relu_ != Relu::kOff) rectify(relu_, relu_threshold_, tile);
    if (l1_accumulate_) {
        Tile earlier;
        decode(format, bytes, row_bytes, earlier);
        for (size_t i = 0; i < kValues; ++i) {
            const float sum = tile.values[i] + earlier.values[i];
            tile.values[i] = format == Format::kBfloat16 ? rounded_to_even(sum) : sum;
        }
    }
    encode(format, tile, row_bytes, bytes);
    pipeline_.run(Engine::kPack,
                  tile_bytes(format) / (l1_accumulate_ ? rates::kAccumulatingPackBytes : rates::kPackBytes));
}

void Unit::pack_rows(uint32_t from, uint32_t cb, uint32_t row, uint32_t column, uint32_t width) {
    const Format format = buffers_.format(cb);
    const uint32_t row_bytes = row_bytes_of(format, width);
    pack(from, cb, block_offset(format, row_bytes, row, column), row_bytes);
}

// Takes the tile registers, loads the first, and hands them to the packer.
void Unit::pass_through(uint32_t in_cb, uint64_t in_offset, uint32_t row_bytes) {
    registers_.acquire();
    move_in(Port::kSrcA, in_cb, in_offset, row_bytes, 0);
    registers_.commit();
    registers_.wait();
}

void Unit::tilize(uint32_t in_cb, uint32_t width, uint32_t out_cb, uint32_t first_tile, uint32_t first_page) {
    setup_.require({Family::kTilize});
    setup_.require_block(width, 1);
    setup_.require_pack_layout(PackLayout::kTilize);
    const Format format = buffers_.format(in_cb);
    const uint32_t row_bytes = row_bytes_of(format, width);
    for (uint32_t i = 0; i < width; ++i) {
        pass_through(in_cb, block_offset(format, row_bytes, first_tile / width, first_tile % width + i), row_bytes);
        pack(0, out_cb, buffers_.page_offset(out_cb, first_page + i), 0);
        registers_.release();
    }
}

void Unit::untilize(uint32_t in_cb, uint32_t width, uint32_t out_cb) {
    setup_.require({Family::kUntilize});
    setup_.require_pack_layout(PackLayout::kTiles);
    const Format format = buffers_.format(out_cb);
    const uint32_t row_bytes = row_bytes_of(format, width);
    const uint64_t start = buffers_.page_offset(out_cb, buffers_.take_pages(out_cb, width));
    for (uint32_t i = 0; i < width; ++i) {
        pass_through(in_cb, buffers_.page_offset(in_cb, i), 0);
        pack(0, out_cb, start + block_offset(format, row_bytes, 0, i), row_bytes);
        registers_.release();
    }
}

}  // namespace xbench::compute
