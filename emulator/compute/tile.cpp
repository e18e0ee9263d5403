#include "compute/tile.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

namespace xbench::compute {
namespace {

// In the order of Format.
constexpr std::array<std::string_view, 7> kNames = {"bfloat16", "float32", "bfloat8_b", "uint8",
                                                    "uint16",   "uint32",  "int32"};
constexpr std::array<uint32_t, 7> kValueBytes = {2, 4, 1, 1, 2, 4, 4};

// Every format stores runs of one face's width, and bfloat8_b gives each run an exponent, ahead of all the values.
constexpr uint32_t kRuns = kValues / kFaceSide;
constexpr uint32_t kBfloat8Places = 6;
constexpr uint8_t kBfloat8Sign = 0x80;

// Calls visit(index of the run's first value in the tile, offset of its bytes).
template <typename Visit>
void for_each_run(uint32_t size, uint32_t row_bytes, Visit visit) {
    for (uint32_t run = 0; run < kRuns; ++run) {
        const uint32_t face = run / kFaceSide;
        const uint32_t row = face / 2 * kFaceSide + run % kFaceSide;
        const uint32_t column = face % 2 * kFaceSide;
        visit(row * kSide + column, row_bytes ? row * row_bytes + column * size : run * kFaceSide * size);
    }
}

template <typename Word, int kShift>
void widen(const uint8_t* bytes, uint32_t row_bytes, Tile& tile) {
    for_each_run(sizeof(Word), row_bytes, [&](uint32_t first, uint32_t offset) {
        Word words[kFaceSide];
        std::memcpy(words, bytes + offset, sizeof words);
        for (size_t i = 0; i < kFaceSide; ++i) tile.values[first + i] = from_bits(uint32_t{words[i]} << kShift);
    });
}

template <typename Word, int kShift>
void narrow(const Tile& tile, uint32_t row_bytes, uint8_t* bytes) {
    for_each_run(sizeof(Word), row_bytes, [&](uint32_t first, uint32_t offset) {
        Word words[kFaceSide];
        for (size_t i = 0; i < kFaceSide; ++i) words[i] = static_cast<Word>(bits_of(tile.values[first + i]) >> kShift);
        std::memcpy(bytes + offset, words, sizeof words);
    });
}

void decode_bfloat8(const uint8_t* bytes, Tile& tile) {
    for_each_run(1, 0, [&](uint32_t first, uint32_t offset) {
        // Half the scale, so that the largest exponent is still finite.
        const float scale = from_bits(uint32_t(std::max(bytes[offset / kFaceSide] - 1, 0)) << kFloatPlaces);
        uint8_t codes[kFaceSide];
        std::memcpy(codes, bytes + kRuns + offset, sizeof codes);
        for (size_t i = 0; i < kFaceSide; ++i) {
            const float magnitude = float(codes[i] & ~kBfloat8Sign) * (2.0f / (1 << kBfloat8Places)) * scale;
            tile.values[first + i] = from_bits(bits_of(magnitude) | uint32_t(codes[i] & kBfloat8Sign) << 24);
        }
    });
}

// The packer rounds twice: each value by itself, then to the exponent that the run shares.
void encode_bfloat8(const Tile& tile, uint8_t* bytes) {
    for_each_run(1, 0, [&](uint32_t first, uint32_t offset) {
        uint32_t words[kFaceSide];
        uint32_t shared = 0;
        for (size_t i = 0; i < kFaceSide; ++i) {
            words[i] = bits_of(flushed(rounded(tile.values[first + i], kBfloat8Places)));
            shared = std::max(shared, (words[i] & kExponentBits) >> kFloatPlaces);
        }
        bytes[offset / kFaceSide] = static_cast<uint8_t>(shared);
        for (size_t i = 0; i < kFaceSide; ++i) {
            const uint32_t exponent = (words[i] & kExponentBits) >> kFloatPlaces;
            const uint32_t mantissa = (words[i] >> (kFloatPlaces - kBfloat8Places) & 0x3F) | 0x40;
            const uint32_t code = exponent ? ((2 * mantissa >> std::min(shared - exponent, 8u)) + 1) / 2 : 0;
            bytes[kRuns + offset + i] = static_cast<uint8_t>(code && words[i] & kSignBit ? code | kBfloat8Sign : code);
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
uint32_t value_bytes(Format format) { return kValueBytes[static_cast<size_t>(format)]; }
uint32_t tile_bytes(Format format) { return kValues * value_bytes(format) + (format == Format::kBfloat8 ? kRuns : 0); }

void decode(Format format, const uint8_t* bytes, uint32_t row_bytes, Tile& tile) {
    switch (format) {
        case Format::kBfloat8:
            return decode_bfloat8(bytes, tile);
        case Format::kBfloat16:
            return widen<uint16_t, 16>(bytes, row_bytes, tile);
        case Format::kUint8:
            return widen<uint8_t, 0>(bytes, row_bytes, tile);
        case Format::kUint16:
            return widen<uint16_t, 0>(bytes, row_bytes, tile);
        default:
            return widen<uint32_t, 0>(bytes, row_bytes, tile);
    }
}

void encode(Format format, const Tile& tile, uint32_t row_bytes, uint8_t* bytes) {
    switch (format) {
        case Format::kBfloat8:
            return encode_bfloat8(tile, bytes);
        case Format::kBfloat16:
            return narrow<uint16_t, 16>(tile, row_bytes, bytes);
        case Format::kUint8:
            return narrow<uint8_t, 0>(tile, row_bytes, bytes);
        case Format::kUint16:
            return narrow<uint16_t, 0>(tile, row_bytes, bytes);
        default:
            return narrow<uint32_t, 0>(tile, row_bytes, bytes);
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
