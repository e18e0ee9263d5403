// A row of sixteen values in the host's vectors, for arithmetic that a compiler would not find from loops.
#pragma once

#include <cstdint>
#include <cstring>

namespace xbench::tensix {

using Halves = int16_t __attribute__((vector_size(32)));
using UnsignedHalves = uint16_t __attribute__((vector_size(32)));
// Each of these holds the even columns, or the odd ones. So no value need change lanes to become a half.
using Words = int32_t __attribute__((vector_size(32)));
using UnsignedWords = uint32_t __attribute__((vector_size(32)));
using Floats = float __attribute__((vector_size(32)));

template <typename Vector>
Vector loaded(const void* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
}

template <typename Vector>
void store(void* to, Vector vector) {
    std::memcpy(to, &vector, sizeof vector);
}

template <typename Vector>
Vector greater(Vector a, Vector b) {
    return a > b ? a : b;
}

template <typename Vector>
Vector lesser(Vector a, Vector b) {
    return a < b ? a : b;
}

// Lanes of the two, numbered through both.
template <int... kLanes, typename Vector>
Vector picked(Vector left, Vector right = Vector{}) {
#ifdef __clang__
    return __builtin_shufflevector(left, right, kLanes...);
#else
    return __builtin_shuffle(left, right, Vector{kLanes...});
#endif
}

// These two keep the columns in their order.
inline UnsignedWords widened(const uint16_t* eight) {
    return UnsignedWords{eight[0], eight[1], eight[2], eight[3], eight[4], eight[5], eight[6], eight[7]};
}

inline Halves narrowed(UnsignedWords left, UnsignedWords right) {
    return picked<0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30>(Halves(left), Halves(right));
}

// These two put a column's half in the top of its word.
inline Words evens_on_top(Halves row) { return Words(UnsignedWords(row) << 16); }
inline Words odds_on_top(Halves row) { return Words(row) & ~0xFFFF; }

inline Halves from_tops(Words evens, Words odds) {
    return Halves(Words(UnsignedWords(evens) >> 16) | (odds & ~0xFFFF));
}

}  // namespace xbench::tensix
