// Tiles as values, and as the bytes of each data format.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace xbench::compute {

constexpr uint32_t kSide = 32;
constexpr uint32_t kFaceSide = 16;
constexpr uint32_t kValues = kSide * kSide;

// Row by row, as 32-bit words. A 16-bit value is in the top half, whether it is a float or an integer. A smaller tile
// lies in the top left corner.
struct alignas(64) Tile {
    float values[kValues];

    float* operator[](uint32_t row) { return values + row * kSide; }
    const float* operator[](uint32_t row) const { return values + row * kSide; }
};

enum class Format : uint8_t {
    kBfloat16,
    kFloat32,
    kBfloat8,
    kBfloat4,
    kFloat8,
    kUint8,
    kInt8,
    kUint16,
    kUint32,
    kInt32
};

Format parse_format(std::string_view dtype);
std::string_view name_of(Format format);
constexpr bool is_integer(Format format) { return format >= Format::kUint8; }
constexpr bool is_block_float(Format format) { return format == Format::kBfloat8 || format == Format::kBfloat4; }
uint32_t value_bits(Format format);

// How a tile lies in L1.
struct Layout {
    Format format = Format::kBfloat16;
    uint32_t rows = kSide, columns = kSide;
    uint32_t face_rows = kFaceSide;
    uint32_t row_bytes = 0;  // of the row-major block that it is part of, or 0 if it is stored face by face

    uint32_t values() const { return rows * columns; }
    uint32_t bytes() const;
    // From its first byte to its last.
    uint32_t extent() const { return row_bytes ? (rows - 1) * row_bytes + bytes() / rows : bytes(); }
};

void decode(const Layout& layout, const uint8_t* bytes, Tile& tile);
// It cuts values short. Rounding them first is up to the caller.
void encode(const Layout& layout, const Tile& tile, uint8_t* bytes);

void transpose(Tile& tile, bool faces, bool within_faces);

constexpr uint32_t kSignBit = 0x8000'0000;
constexpr uint32_t kExponentBits = 0x7F80'0000;
constexpr uint32_t kFloatPlaces = 23;  // binary places of the mantissa
constexpr uint32_t kTf32Places = 10;
constexpr uint32_t kBfloat16Places = 7;
constexpr uint32_t kBfloat8Places = 6;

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
