// Tiles as values, and as the bytes of each data format.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace xbench::compute {

constexpr uint32_t kSide = 32;
constexpr uint32_t kFaceSide = 16;
constexpr uint32_t kValues = kSide * kSide;

// Row by row. A tile of integers holds their bits.
struct alignas(64) Tile {
    float values[kValues];

    float* operator[](uint32_t row) { return values + row * kSide; }
    const float* operator[](uint32_t row) const { return values + row * kSide; }
};

enum class Format : uint8_t { kBfloat16, kFloat32, kBfloat8, kUint8, kUint16, kUint32, kInt32 };

Format parse_format(std::string_view dtype);
std::string_view name_of(Format format);
constexpr bool is_integer(Format format) { return format >= Format::kUint8; }
uint32_t value_bytes(Format format);
uint32_t tile_bytes(Format format);

// A `row_bytes` of 0 means a tile stored face by face. Otherwise it is part of a row-major block with such rows.
void decode(Format format, const uint8_t* bytes, uint32_t row_bytes, Tile& tile);
void encode(Format format, const Tile& tile, uint32_t row_bytes, uint8_t* bytes);
// From a tile's first byte to its last.
inline uint32_t extent(Format format, uint32_t row_bytes) {
    return row_bytes ? (kSide - 1) * row_bytes + kSide * value_bytes(format) : tile_bytes(format);
}

void transpose(Tile& tile, bool faces, bool within_faces);

constexpr uint32_t kSignBit = 0x8000'0000;
constexpr uint32_t kExponentBits = 0x7F80'0000;
constexpr uint32_t kFloatPlaces = 23;  // binary places of the mantissa
constexpr uint32_t kTf32Places = 10;
constexpr uint32_t kBfloat16Places = 7;

inline uint32_t bits_of(float value) { return std::bit_cast<uint32_t>(value); }
inline float from_bits(uint32_t bits) { return std::bit_cast<float>(bits); }
constexpr uint32_t places_mask(uint32_t places) { return ~0u << (kFloatPlaces - places); }

inline float truncated(float value, uint32_t places) { return from_bits(bits_of(value) & places_mask(places)); }

// Ties go away from zero, as they do in the matrix unit and the packer.
inline float rounded(float value, uint32_t places) {
    const uint32_t half = value == value ? 1u << (kFloatPlaces - 1 - places) : 0;  // a NaN could carry into its sign
    return truncated(from_bits(bits_of(value) + half), places);
}

// To bfloat16, as the vector functions and accumulation in L1 do.
inline float rounded_to_even(float value) {
    const uint32_t bits = bits_of(value);
    return truncated(from_bits(value == value ? bits + 0x7FFF + (bits >> 16 & 1) : bits), kBfloat16Places);
}

// The chip has no denormal numbers, and no negative zero in its results.
inline float flushed(float value) { return bits_of(value) & kExponentBits ? value : 0.0f; }

}  // namespace xbench::compute
