// The operations that end in a CB.
#include "compute/unit.h"
#include "compute/vectorised.h"
#include "compute/work.h"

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

// The packer rounds to the format's own precision first. Block floats are rounded again as they are encoded.
XBENCH_VECTORISED void round_for(Format format, bool precise_block_floats, Tile& tile) {
    if (format == Format::kUint8) {
        for (float& value : tile.values) value = from_bits(std::clamp(static_cast<int32_t>(bits_of(value)), 0, 0xFF));
    } else if (format == Format::kInt8) {
        for (float& value : tile.values)
            value = from_bits((bits_of(value) & kSignBit) >> 24 | std::min(bits_of(value) & ~kSignBit, 0x7Fu));
    } else if (format == Format::kBfloat16 || (is_block_float(format) && !precise_block_floats)) {
        const uint32_t places = format == Format::kBfloat16 ? kBfloat16Places : kBfloat8Places;
        for (float& value : tile.values) value = flushed(rounded(value, places));
    }
}

XBENCH_VECTORISED void add_earlier(Format format, const Tile& earlier, Tile& tile) {
    for (size_t i = 0; i < kValues; ++i) {
        const float sum = tile.values[i] + earlier.values[i];
        tile.values[i] = format == Format::kBfloat16 ? rounded_to_even(sum) : sum;
    }
}

// The same tiles as part of a row-major block.
Layout in_block(Layout layout, uint32_t width) {
    if (is_block_float(layout.format)) throw Fault(join("a row-major CB cannot hold ", name_of(layout.format)));
    // More than L1 could hold, and small enough for the arithmetic on offsets.
    constexpr uint32_t kMaxWidth = 1 << 16;
    if (width == 0 || width > kMaxWidth) throw Fault(join("a block cannot be ", width, " tiles wide"));
    layout.row_bytes = width * layout.bytes() / layout.rows;
    return layout;
}

// Where a tile starts in row-major blocks that are each one tile high.
uint64_t block_offset(const Layout& layout, uint64_t row, uint64_t column) {
    return row * layout.rows * layout.row_bytes + column * layout.bytes() / layout.rows;
}

}  // namespace

void Unit::pack(uint32_t from, uint32_t cb, uint64_t offset, const Layout& layout) {
    const Register& held = registers_.pack(from);
    const Format format = setup_.require_format(Port::kPacker, cb);
    if (is_integer(format) && format != Format::kUint16 && !registers_.wide())
        throw Unsupported(join("packing 16-bit tile registers as ", name_of(format)));
    if (is_integer(format) && relu_ != Relu::kOff) throw Unsupported("the packer's ReLU on integers");
    if (l1_accumulate_ && format != Format::kBfloat16 && format != Format::kFloat32) {
        throw Unsupported(join("accumulating ", name_of(format), " in L1"));
    }
    // ttnn 0.81.1 gives wrong values for this on ttsim, so a pass here would mislead.
    if (is_block_float(format) && layout.rows == kFaceSide && layout.columns == kSide)
        throw Unsupported(join("packing 16x32 tiles of ", name_of(format)));
    if (pack_mask_ != Axis::kNone && held.written && !held.reduced && host_.enforces(Guard::kInit)) {
        throw Fault(Guard::kInit,
                    "the packer is set up for a reduction, and would zero most of this tile: call reduce_uninit first");
    }

    uint8_t* bytes = buffers_.output(cb, offset, layout.extent());
    Tile tile = held.tile;
    if (pack_mask_ != Axis::kNone) keep_only(pack_mask_, tile);
    round_for(format, precise_block_floats_, tile);
    if (relu_ != Relu::kOff) rectify(relu_, relu_threshold_, tile);
    if (l1_accumulate_) {
        Tile earlier;
        decode(layout, bytes, earlier);
        add_earlier(format, earlier, tile);
    }
    encode(layout, tile, bytes);
    pipeline_.run(Engine::kPack, pack_work(costs_, layout, l1_accumulate_, is_fast()));
}

void Unit::pack_rows(uint32_t from, uint32_t cb, uint32_t page, uint32_t column, uint32_t width, uint32_t kept) {
    Layout layout = buffers_.layout(cb);
    if (kept > kFaceSide) throw Unsupported("narrow rows of more than 16 values");
    if (kept) layout.columns = kept;
    layout = in_block(layout, width);
    pack(from, cb, buffers_.page_offset(cb, page) + block_offset(layout, 0, column), layout);
}

void Unit::tilize(uint32_t in_cb, uint32_t width, uint32_t out_cb, uint32_t first_tile, uint32_t first_page) {
    setup_.require({Family::kTilize});
    setup_.require_block(width, 1);
    setup_.require_pack_layout(PackLayout::kTilize);
    const Layout layout = in_block(buffers_.layout(in_cb), width);
    const uint32_t part = is_fast() ? 4 : 1;  // tiles in the registers at once
    for (uint32_t done = 0; done < width; done += part) {
        const uint32_t count = std::min(part, width - done);
        registers_.acquire();
        for (uint32_t i = 0; i < count; ++i)
            move_in(Port::kSrcA, in_cb, block_offset(layout, first_tile / width, first_tile % width + done + i), layout,
                    i);
        registers_.commit();
        registers_.wait();
        for (uint32_t i = 0; i < count; ++i)
            pack(i, out_cb, buffers_.page_offset(out_cb, first_page + done + i), buffers_.layout(out_cb));
        registers_.release();
    }
}

void Unit::untilize(uint32_t in_cb, uint32_t width, uint32_t out_cb) {
    setup_.require({Family::kUntilize});
    setup_.require_pack_layout(PackLayout::kTiles);
    const Layout layout = in_block(buffers_.layout(out_cb), width);
    const uint64_t start = buffers_.take_pages(out_cb, width);
    for (uint32_t i = 0; i < width; ++i) {
        registers_.acquire();
        move_in(Port::kSrcA, in_cb, buffers_.page_offset(in_cb, i), buffers_.layout(in_cb), 0);
        registers_.commit();
        registers_.wait();
        pack(0, out_cb, start + block_offset(layout, 0, i), layout);
        registers_.release();
    }
}

}  // namespace xbench::compute
