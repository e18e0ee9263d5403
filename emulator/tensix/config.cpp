#include "tensix/config.h"

namespace xbench::tensix {

const Fields& Fields::of(bool wormhole) {
    static const Fields kChips[] = {Fields(false), Fields(true)};
    return kChips[wormhole];
}

// These change nothing that the emulator has.
Fields::Fields(bool wormhole) : wormhole(wormhole) {
    field(2, 1, 1);                // Zero_Flag_disabled_dst
    field(2, 22, 10);              // the processors' branch predictors
    field(pick(185, 157), 0, 5);   // and their instruction caches
    field(220, 0, pick(1, 0));     // swizzle_32b renames Dst's rows for all units alike
    field(3, 14, pick(15, 0));     // how processors see Dst, which they may not touch here
    of_thread(56, 0, pick(5, 0));  // waits that keep a processor's stores in the order that they have here anyway
}

Field Fields::field(int word, int shift, int width) {
    known[word] |= ((1ull << width) - 1) << shift;
    return {static_cast<uint8_t>(word), static_cast<uint8_t>(shift), static_cast<uint8_t>(width)};
}

ThreadField Fields::of_thread(int word, int shift, int width) {
    known_to_threads[word] |= ((1 << width) - 1) << shift;
    return {{static_cast<uint8_t>(word), static_cast<uint8_t>(shift), static_cast<uint8_t>(width)}};
}

uint8_t Fields::of_threads(int first, int count, int stride, int width) {
    for (int n = 0; n < count; ++n) of_thread(first + n * stride, 0, width);
    return first;
}

Fields::Unpacker Fields::unpacker(int number) {
    const int tile = pick(64, 52) + number * pick(48, 40), mode = tile + 8, strides = pick(56, 44) + 2 * number;
    const int low = pick(16, 12);
    // Whether the tile is compressed counts only without contexts. Then come reserved bits, and the throttle.
    field(tile, 4, 1), field(tile + 1, 8, 8), field(tile + 1, 24, 8), field(mode, 4, 2), field(strides, 0, low);
    return {.in_format = field(tile, 0, 4),
            .x_size = field(tile, 16, 16),
            .y_size = field(tile + 1, 0, 8),
            .z_size = field(tile + 1, 16, 8),
            .w_size = field(tile + 2, 0, 8),
            .header = field(tile + 3, 24, 8),
            .out_format = field(mode, 0, 4),
            .transposes = field(mode, 8, 1),
            .tilizes = field(mode, 9, 1),
            .steps_rows = field(mode, 10, 1),
            .to_dst = field(mode, 11, 1),
            .row_stride = field(mode, 16, 16),
            .to_dst_by_context = field(mode + 1, 4, 4),
            .plain_by_context = (field(mode + 1, 16, 4), field(mode + 1, 0, 4)),
            .forces_exponent = field(mode + 1, 8, 1),
            .exponent = field(number ? pick(62, 49) : pick(50, 41), 0, 8),
            .short_float8_exponent = field(tile + 7, 22, pick(1, 0)),
            .base = {whole(tile + 12), whole(tile + 13)},
            .offset = {field(tile + 28, 0, 16), field(tile + 29, 0, 16)},
            .y_stride = field(strides, low, low),
            .z_stride = field(strides + 1, 0, low),
            .w_stride = field(strides + 1, low, 16)};
}

Fields::Packer Fields::packer(int number) {
    const int first = pick(68, 56) + number % 2 * 28 + number / 2 * pick(48, 40), counters = pick(28, 24) + number;
    // Nothing is compressed, and no tile has flags of zeros. The threshold for exponents does nothing until enabled.
    field(first + 2, 0, 1), field(first + 3, 24, 8);
    field(first + 2, 17, pick(0, 4));  // older LLKs set a bit that only counts with its override
    wormhole ? field(first + 3, 22, 1) : field(first + 2, 2, 1);
    field(counters, 0, 8), field(counters, 16, 7);
    return {.exponent_section = field(first, 16, 16),
            .address = whole(first + 1),
            .out_format = field(first + 2, 4, 4),
            .in_format = field(first + 2, 8, 4),
            .no_header = field(first + 2, 15, 1),
            .accumulates = field(first + 3, pick(19, 21), 1),
            .plane_rows = field(counters, 8, 8),
            .dst_offset = field(pick(180, 152) + number, 0, 12),
            .row_set = field(pick(24, 20), 17 + 2 * number, 2)};
}

Fields::Strides Fields::strides(int word, int base) {
    const int low = pick(16, 12);
    return {field(word, 0, low), field(word, low, low), field(word + 1, 0, low), field(word + 1, low, 16),
            field(base, 0, pick(18, 16))};
}

}  // namespace xbench::tensix
