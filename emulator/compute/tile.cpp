#include "compute/tile.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "compute/vectorised.h"

namespace xbench::compute {
namespace {

// In the order of Format.
constexpr std::array<std::string_view, 10> kNames = {"bfloat16", "float32", "bfloat8_b", "bfloat4_b", "fp8_e4m3",
                                                     "uint8",    "int8",    "uint16",    "uint32",    "int32"};
constexpr std::array<uint32_t, 10> kValueBits = {16, 32, 8, 4, 8, 8, 8, 16, 32, 32};

// Every format stores runs of one face's width. Block floats give each run an exponent, ahead of all the values.
uint32_t exponent_bytes(const Layout& layout) {
    constexpr uint32_t kAlignment = 16;
    return is_block_float(layout.format) ? (layout.values() / kFaceSide + kAlignment - 1) / kAlignment * kAlignment : 0;
}

// Calls visit(index of the run's first value in the tile, its number, offset of its bytes).
template <typename Visit>
void for_each_run(const Layout& layout, Visit visit) {
    const uint32_t bits = value_bits(layout.format), start = exponent_bytes(layout);
    uint32_t run = 0;
    for (uint32_t top = 0; top < layout.rows; top += layout.face_rows) {
        for (uint32_t column = 0; column < layout.columns; column += kFaceSide) {
            for (uint32_t row = top; row < top + layout.face_rows; ++row, ++run) {
                visit(
                    row * kSide + column, run,
                    layout.row_bytes ? row * layout.row_bytes + column * bits / 8 : start + run * kFaceSide * bits / 8);
            }
        }
    }
}

template <typename Word, int kShift>
void widen(const Layout& layout, const uint8_t* bytes, Tile& tile) {
    for_each_run(layout, [&](uint32_t first, uint32_t, uint32_t offset) {
        Word words[kFaceSide];
        std::memcpy(words, bytes + offset, sizeof words);
        for (size_t i = 0; i < kFaceSide; ++i) tile.values[first + i] = from_bits(uint32_t{words[i]} << kShift);
    });
}

template <typename Word, int kShift>
void narrow(const Layout& layout, const Tile& tile, uint8_t* bytes) {
    for_each_run(layout, [&](uint32_t first, uint32_t, uint32_t offset) {
        Word words[kFaceSide];
        for (size_t i = 0; i < kFaceSide; ++i) words[i] = static_cast<Word>(bits_of(tile.values[first + i]) >> kShift);
        if (layout.columns >= kFaceSide)
            std::memcpy(bytes + offset, words, sizeof words);
        else
            std::memcpy(bytes + offset, words, layout.columns * sizeof(Word));
    });
}

// A bfloat4_b code is the top half of a bfloat8_b code. The first of two is in its byte's low half.
constexpr uint8_t kCodeSign = 0x80;

template <uint32_t kBits>
void decode_block_floats(const Layout& layout, const uint8_t* bytes, Tile& tile) {
    for_each_run(layout, [&](uint32_t first, uint32_t run, uint32_t offset) {
        // Half the scale, so that the largest exponent is still finite.
        const float scale = from_bits(uint32_t(std::max(bytes[run] - 1, 0)) << kFloatPlaces);
        uint8_t stored[kFaceSide * kBits / 8];
        std::memcpy(stored, bytes + offset, sizeof stored);
        for (size_t i = 0; i < kFaceSide; ++i) {
            const uint8_t code = stored[i * kBits / 8] >> (i * kBits % 8) << (8 - kBits);
            const float magnitude = float(code & ~kCodeSign) * (2.0f / (1 << kBfloat8Places)) * scale;
            tile.values[first + i] = from_bits(bits_of(magnitude) | uint32_t(code & kCodeSign) << 24);
        }
    });
}

// Each value is rounded to the exponent that its run shares. For bfloat4_b that result is then cut short.
template <uint32_t kBits>
void encode_block_floats(const Layout& layout, const Tile& tile, uint8_t* bytes) {
    const auto exponent_of = [](float value) { return (bits_of(value) & kExponentBits) >> kFloatPlaces; };
    std::fill_n(bytes, layout.bytes(), 0);
    for_each_run(layout, [&](uint32_t first, uint32_t run, uint32_t offset) {
        const float* values = tile.values + first;
        uint32_t shared = 0;
        for (size_t i = 0; i < kFaceSide; ++i) shared = std::max(shared, exponent_of(values[i]));
        bytes[run] = static_cast<uint8_t>(shared);
        for (size_t i = 0; i < kFaceSide; ++i) {
            const uint32_t exponent = exponent_of(values[i]), word = bits_of(values[i]);
            const uint32_t mantissa = exponent ? (word >> (kFloatPlaces - kBfloat16Places) & 0x7F) | 0x80 : 0;
            const uint32_t size =
                std::min(((mantissa >> std::min(shared - exponent, 8u)) + 1) / 2, 0x7Fu) >> (8 - kBits);
            const uint32_t code = size && word & kSignBit ? size | 1 << (kBits - 1) : size;
            bytes[offset + i * kBits / 8] |= static_cast<uint8_t>(code << (i * kBits % 8));
        }
    });
}

}  // namespace

Format parse_format(std::string_view dtype) {
    const auto found = std::find(kNames.begin(), kNames.end(), dtype);
    if (found == kNames.end()) throw std::invalid_argument("unknown dtype " + std::string(dtype));
    return static_cast<Format>(found - kNames.begin());
}

std::string_view name_of(Format format) { return kNames[static_cast<size_t>(format)]; }
uint32_t value_bits(Format format) { return kValueBits[static_cast<size_t>(format)]; }
uint32_t Layout::bytes() const { return values() * value_bits(format) / 8 + exponent_bytes(*this); }

XBENCH_VECTORISED void decode(const Layout& layout, const uint8_t* bytes, Tile& tile) {
    if (layout.values() < kValues) tile = {};
    switch (layout.format) {
        case Format::kBfloat8:
            return decode_block_floats<8>(layout, bytes, tile);
        case Format::kBfloat4:
            return decode_block_floats<4>(layout, bytes, tile);
        case Format::kBfloat16:
        case Format::kUint16:
            return widen<uint16_t, 16>(layout, bytes, tile);
        case Format::kUint8:
        case Format::kInt8:
            return widen<uint8_t, 0>(layout, bytes, tile);
        default:
            return widen<uint32_t, 0>(layout, bytes, tile);
    }
}

XBENCH_VECTORISED void encode(const Layout& layout, const Tile& tile, uint8_t* bytes) {
    switch (layout.format) {
        case Format::kBfloat8:
            return encode_block_floats<8>(layout, tile, bytes);
        case Format::kBfloat4:
            return encode_block_floats<4>(layout, tile, bytes);
        case Format::kBfloat16:
        case Format::kUint16:
            return narrow<uint16_t, 16>(layout, tile, bytes);
        case Format::kUint8:
        case Format::kInt8:
            return narrow<uint8_t, 0>(layout, tile, bytes);
        default:
            return narrow<uint32_t, 0>(layout, tile, bytes);
    }
}

void transpose(Tile& tile, bool faces, bool within_faces) {
    // The top bit of a row or column number picks the face, and the others the place in it.
    const uint32_t swapped = (faces ? kFaceSide : 0) | (within_faces ? kFaceSide - 1 : 0);
    if (!swapped) return;
    const Tile source = tile;
    for (uint32_t row = 0; row < kSide; ++row) {
        for (uint32_t column = 0; column < kSide; ++column) {
            const uint32_t flip = (row ^ column) & swapped;
            tile[row][column] = source[row ^ flip][column ^ flip];
        }
    }
}

}  // namespace xbench::compute
