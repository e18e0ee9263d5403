#include "vector/dst.h"

#include <cstring>

#include "vector/arithmetic.h"

namespace xbench::vector {
namespace {

// clang-format off
enum Format : uint32_t {
    kConfigured, kFloat16, kBfloat16, kFloat32, kInt32, kInt8, kUint16, kHigh16,
    kInt16, kLow16, kInt32AllLanes, kZero, kInt32SignMagnitude, kInt8SignMagnitude, kLow16Only, kHigh16Only
};
// clang-format on

constexpr uint32_t kTop = 0xFFFF'0000;

uint32_t flushed(uint32_t x) { return x & kExponent ? x : x & kSign; }
uint32_t with_other_sign_convention(uint32_t x) { return is_negative(x) ? -(x & ~kSign) : x; }

// Dst keeps a float16 as sign, mantissa, exponent. Its 8-bit integers are mantissas.
uint32_t from_float16(uint32_t word) {
    const uint32_t exponent = word >> 16 & 31;
    return (word & kSign) | (exponent ? exponent + 112 : 0) << 23 | (word >> 21 & 0x3FF) << 13;
}

uint32_t to_float16(uint32_t x) {
    const int32_t exponent = exponent_of(x) - 112;
    return (x & kSign) | (exponent <= 0 ? 0 : exponent > 31 ? 0x7FFF : (x >> 13 & 0x3FF) << 5 | exponent) << 16;
}

// Lanes take every other column of four rows.
XBENCH_VECTORISED void gather(const float* first, Lanes& words) {
    for (uint32_t row = 0; row < kLanes / kRowLanes; ++row) {
        for (uint32_t column = 0; column < kRowLanes; ++column)
            std::memcpy(&words[row * kRowLanes + column], first + row * compute::kSide + 2 * column, sizeof(float));
    }
}

XBENCH_VECTORISED void scatter(const Lanes& words, float* first) {
    for (uint32_t lane = 0; lane < kLanes; ++lane)
        std::memcpy(first + lane / kRowLanes * compute::kSide + lane % kRowLanes * 2, &words[lane], sizeof(float));
}

// A row of 32-bit values takes two rows of 16-bit ones, which lie eight apart.
constexpr uint32_t kLowHalves = 8;
uint32_t narrow_address(uint32_t wide) { return (wide & 0x1F8) << 1 | (wide & 7); }
uint32_t wide_address(uint32_t narrow) { return (narrow >> 1 & ~7) | (narrow & 7); }

}  // namespace

void Dst::control(const Instruction& instruction) {
    const uint32_t word = instruction.word, amount = word >> 14 & 15;
    const bool from_saved = word >> 20 & 1, from_current = word >> 21 & 1;
    switch (instruction.opcode) {
        case Opcode::INCRWC:
            row_ = from_saved ? saved_row_ += amount : row_ + amount;
            break;
        case Opcode::SETRWC:
            if (word & 4 || from_current)
                row_ = saved_row_ = amount + (from_current ? row_ : from_saved ? saved_row_ : 0);
            break;
        case Opcode::SETC16:
            configure(word >> 16 & 0xFF, word & 0xFFFF);
            break;
        default:
            break;
    }
}

// The other registers are for the matrix unit and the packer, whose instructions are refused.
void Dst::configure(uint32_t index, uint32_t value) {
    const uint32_t mode = index - first_dst_mode_register(wormhole_);
    if (index == kDstOffsetRegister) offset_ = value;
    if (index == kAddressModeBaseRegister && wormhole_) first_mode_ = value & 1 ? 4 : 0;
    if (mode < modes_.size()) modes_[mode] = value;
}

uint32_t Dst::take_address(const Instruction& instruction) {
    const uint32_t address = (instruction.immediate + offset_ + row_) % kRows;
    const uint32_t mode = modes_[first_mode_ + instruction.option], step = mode % kRows;
    if (mode >> 11 & 1)
        row_ = saved_row_ = 0;
    else if (mode >> 12 & 1)
        saved_row_ = row_ += step;
    else
        row_ = mode >> 10 & 1 ? saved_row_ += step : row_ + step;
    return address;
}

float* Dst::first_word(uint32_t address, bool write) {
    float*& tile = (write ? writable_ : readable_)[address / kTileRows];
    if (!tile) tile = registers_.for_vector(address / kTileRows, write).tile.values;
    const uint32_t face = address / 16 % 4, row = face / 2 * 16 + (address & 12), column = face % 2 * 16;
    return tile + row * compute::kSide + column + (address >> 1 & 1);
}

void Dst::read(uint32_t address, bool wide, Lanes& words) {
    if (wide == registers_.wide()) return gather(first_word(address, false), words);
    if (!wide) {
        gather(first_word(wide_address(address), false), words);
        return set_lanes(words, [&](uint32_t i) { return address & kLowHalves ? words[i] << 16 : words[i]; });
    }
    Lanes low;
    gather(first_word(narrow_address(address), false), words);
    gather(first_word(narrow_address(address) + kLowHalves, false), low);
    set_lanes(words, [&](uint32_t i) { return (words[i] & kTop) | low[i] >> 16; });
}

void Dst::write(uint32_t address, bool wide, const Lanes& words, Mask lanes) {
    Lanes merged;
    if (wide == registers_.wide()) {
        float* first = first_word(address, true);
        if (lanes == kAllLanes) return scatter(words, first);
        gather(first, merged);
        blend(lanes, words, merged, merged);
        scatter(merged, first);
    } else if (wide) {
        set_lanes(merged, [&](uint32_t i) { return words[i] & kTop; });
        write(narrow_address(address), false, merged, lanes);
        set_lanes(merged, [&](uint32_t i) { return words[i] << 16; });
        write(narrow_address(address) + kLowHalves, false, merged, lanes);
    } else {
        read(wide_address(address), true, merged);
        set_lanes(merged, [&](uint32_t i) {
            return address & kLowHalves ? (merged[i] & kTop) | words[i] >> 16 : (merged[i] & ~kTop) | words[i];
        });
        write(wide_address(address), true, merged, lanes);
    }
}

#define LANES(into, ...) set_lanes(into, [&]([[maybe_unused]] uint32_t i) -> uint32_t { return __VA_ARGS__; })

void Dst::load(uint32_t address, uint32_t format, const Lanes& old, Lanes& result) {
    if (format == kConfigured) format = registers_.wide() ? kFloat32 : kBfloat16;
    if (format == kInt32AllLanes) throw Unsupported("SFPLOAD's format 10, which uses Dst as a stack");
    Lanes words;
    read(address, format == kFloat32 || format == kInt32 || format == kInt32SignMagnitude, words);
    const auto integer8 = [&](uint32_t i, uint32_t bits) { return (words[i] & kSign) | (words[i] >> 21 & bits); };
    switch (format) {
        case kFloat16:
            return LANES(result, from_float16(words[i]));
        case kBfloat16:
        case kHigh16:
            return LANES(result, words[i] & kTop);
        case kInt8:
            return LANES(result, integer8(i, wormhole_ ? 0x7F : 0xFF));
        case kInt8SignMagnitude:
            return LANES(result, wormhole_ ? with_other_sign_convention(integer8(i, 0x3FF)) : integer8(i, 0x3FF));
        case kUint16:
        case kLow16:
            return LANES(result, words[i] >> 16);
        case kInt16:
            return LANES(result, (words[i] & kSign) | (words[i] >> 16 & 0x7FFF));
        case kZero:
            return result.fill(0);
        case kLow16Only:
            return LANES(result, (old[i] & kTop) | words[i] >> 16);
        case kHigh16Only:
            return LANES(result, (old[i] & ~kTop) | (words[i] & kTop));
        default:
            if (format == kInt32SignMagnitude && wormhole_) return LANES(result, with_other_sign_convention(words[i]));
            result = words;
    }
}

void Dst::store(uint32_t address, uint32_t format, const Lanes& values, Mask lanes) {
    if (format == kConfigured) format = registers_.wide() ? kFloat32 : kBfloat16;
    Lanes words = values;
    if (wormhole_ && (format == kInt32SignMagnitude || format == kInt8SignMagnitude))
        LANES(words, (values[i] & kSign) | (is_negative(values[i]) ? -values[i] : values[i]));
    bool wide = false;
    switch (format) {
        case kFloat16:
            LANES(words, to_float16(words[i]));
            break;
        case kBfloat16:
            LANES(words, flushed(words[i]) & kTop);
            break;
        case kInt8:
        case kInt8SignMagnitude:
            LANES(words, (words[i] & kSign) | (words[i] & 0x3FF) << 21 | 16 << 16);
            break;
        case kUint16:
        case kLow16Only:
            LANES(words, words[i] << 16);
            break;
        case kHigh16Only:
            LANES(words, words[i] & kTop);
            break;
        case kInt16:
            LANES(words, (words[i] & kSign) | (words[i] & 0x7FFF) << 16);
            break;
        case kZero:
            words.fill(0);
            break;
        case kInt32AllLanes:
            throw Unsupported("SFPSTORE's format 10, which uses Dst as a stack");
        default:
            wide = true;
            if (format == kLow16) LANES(words, words[i] << 16 | words[i] >> 16);
            if (format == kFloat32 && !wormhole_) LANES(words, flushed(words[i]));
    }
    write(address, wide, words, lanes);
}

#undef LANES

}  // namespace xbench::vector
