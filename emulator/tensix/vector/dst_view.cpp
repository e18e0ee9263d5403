#include "tensix/vector/dst_view.h"

namespace xbench::tensix::vector {
namespace {

// clang-format off
enum Mode : uint32_t {
    kConfigured, kFloat16, kBfloat16, kFloat32, kInt32, kInt8, kUint16, kHigh16,
    kInt16, kLow16, kInt32AllLanes, kZero, kInt32SignMagnitude, kInt8SignMagnitude, kLow16Only, kHigh16Only
};
// clang-format on

constexpr uint32_t kRows = kLanes / kRowLanes, kTop = 0xFFFF'0000;

#define LANES(...) set_lanes(result, [&]([[maybe_unused]] uint32_t i) -> uint32_t { return __VA_ARGS__; })

// An 8-bit integer is a float16's mantissa.
uint32_t integer8_from_dst(uint32_t x, uint32_t mask) { return (x & 0x8000) << 16 | (x >> 5 & mask); }

uint32_t to_short(uint32_t x) { return exponent_of(x) <= kRebias ? x & kSign : shortened(x); }

XBENCH_VECTORISED void load_lanes(const Dst& dst, uint32_t address, uint32_t mode, bool wormhole, const Lanes& old,
                                  Lanes& result) {
    const bool wide = mode == kFloat32 || mode == kInt32 || mode == kInt32SignMagnitude;
    uint32_t rows[kRows * kColumns];
    for (uint32_t row = 0; row < kRows; ++row) dst.read((address & ~3) + row, wide, rows + row * kColumns);
    Lanes x;
    if (address & 2)
        set_lanes(x, [&](uint32_t i) { return rows[2 * i + 1]; });
    else
        set_lanes(x, [&](uint32_t i) { return rows[2 * i]; });

    switch (mode) {
        case kFloat16:
            return LANES(lengthened(float16_from_dst(x[i])));
        case kBfloat16:
            return LANES(bfloat16_from_dst(x[i]));
        case kHigh16:
            return LANES(x[i] << 16);
        case kInt8:
            return LANES(integer8_from_dst(x[i], wormhole ? 0x7F : 0xFF));
        case kInt8SignMagnitude:
            return LANES(wormhole ? to_twos_complement(integer8_from_dst(x[i], 0x3FF))
                                  : integer8_from_dst(x[i], 0x3FF));
        case kUint16:
        case kLow16:
            return LANES(x[i]);
        case kInt16:
            return LANES((x[i] & 0x8000) << 16 | (x[i] & 0x7FFF));
        case kZero:
            return result.fill(0);
        case kLow16Only:
            return LANES((old[i] & kTop) | x[i]);
        case kHigh16Only:
            return LANES((old[i] & ~kTop) | x[i] << 16);
        default:
            if (mode == kInt32SignMagnitude && wormhole) return LANES(to_twos_complement(wide_from_dst(x[i])));
            return LANES(wide_from_dst(x[i]));
    }
}

bool stores_wide(uint32_t mode) {
    return mode == kFloat32 || mode == kInt32 || mode == kInt32SignMagnitude || mode == kHigh16 || mode == kLow16;
}

void convert(uint32_t mode, bool wormhole, const Lanes& values, Lanes& result) {
    result = values;
    const Lanes& x = result;
    if (wormhole && (mode == kInt32SignMagnitude || mode == kInt8SignMagnitude)) LANES(to_sign_and_magnitude(x[i]));
    switch (mode) {
        case kFloat16:
            return LANES(float16_into_dst(to_short(x[i])));
        case kBfloat16:
            return LANES(bfloat16_into_dst(flushed_with_sign(x[i])));
        case kInt8:
        case kInt8SignMagnitude:
            return LANES(x[i] >> 31 << 15 | (x[i] & 0x3FF) << 5 | 16);
        case kUint16:
        case kLow16Only:
        case kHigh16:
            return;
        case kHigh16Only:
            return LANES(x[i] >> 16);
        case kLow16:
            return LANES(x[i] << 16 | x[i] >> 16);
        case kInt16:
            return LANES(x[i] >> 31 << 15 | (x[i] & 0x7FFF));
        case kZero:
            return result.fill(0);
        default:
            if (mode == kFloat32 && !wormhole) return LANES(wide_into_dst(flushed_with_sign(x[i])));
            return LANES(wide_into_dst(x[i]));
    }
}

#undef LANES

XBENCH_VECTORISED void store_lanes(Dst& dst, uint32_t address, uint32_t mode, bool wormhole, const Lanes& values,
                                   Mask lanes) {
    const bool wide = stores_wide(mode);
    Lanes words;
    convert(mode, wormhole, values, words);
    uint32_t rows[kRows * kColumns];
    for (uint32_t row = 0; row < kRows; ++row) dst.read((address & ~3) + row, wide, rows + row * kColumns);
    const uint32_t odd = address & 2 ? ~0u : 0;
    for (uint32_t i = 0; i < kLanes; ++i) {
        const uint32_t chosen = -(lanes >> i & 1), first = chosen & ~odd, second = chosen & odd;
        rows[2 * i] = (rows[2 * i] & ~first) | (words[i] & first);
        rows[2 * i + 1] = (rows[2 * i + 1] & ~second) | (words[i] & second);
    }
    for (uint32_t row = 0; row < kRows; ++row)
        if (lanes >> row * kRowLanes & 0xFF) dst.write((address & ~3) + row, wide, rows + row * kColumns);
}

}  // namespace

uint32_t DstView::take_address(const Instruction& instruction) {
    const uint32_t address = state_.dst_row(*thread, instruction.immediate);
    const uint32_t mode = thread->rows.selected(instruction.option, thread->config, state_.fields);
    state_.read_piece(*thread,
                      {kFirstAddressMode + mode, thread->config.own[state_.fields.dst_modes + mode] & kDstStepMask});
    // A call that has moved the counter before its first load or store is taken to have set it.
    if (const uint32_t row = std::exchange(thread->told.first_row, 0); row && row == thread->rows.dst.value)
        state_.read_piece(*thread, {kRowCounter, row});
    thread->rows.apply_mode(instruction.option, thread->config, state_.fields, false);
    return address;
}

uint32_t DstView::resolve(uint32_t mode) const {
    if (mode == kInt32AllLanes) throw Unsupported("format 10 of SFPLOAD and SFPSTORE, which uses Dst as a stack");
    if (mode != kConfigured) return mode;
    if (thread->config[state_.fields.wide_vector]) return kFloat32;
    return has_short_exponent(state_.format(*thread, kSrcB)) ? kFloat16 : kBfloat16;
}

void DstView::load(uint32_t address, uint32_t format, const Lanes& old, Lanes& result) {
    load_lanes(state_.backlog.dst(), address, resolve(format), state_.wormhole, old, result);
}

// Pipelined code reads past the ends of its tile and drops what it finds, so only stores count as uses.
void DstView::store(uint32_t address, uint32_t format, const Lanes& values, Mask lanes) {
    const uint32_t mode = resolve(format);
    if (lanes) state_.use_dst(*thread, address, stores_wide(mode), Party::kVector);
    store_lanes(state_.backlog.dst(), address, mode, state_.wormhole, values, lanes);
}

}  // namespace xbench::tensix::vector
