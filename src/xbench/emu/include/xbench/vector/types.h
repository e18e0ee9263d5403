// SFPI's vector types, and their arithmetic.
#pragma once

#include <concepts>
#include <type_traits>

#include "xbench/vector/constants.h"

#define sfpi_inline XBENCH_API

namespace sfpi {

namespace impl_ {

using namespace xbench::vector;

// A vector's lanes are in the emulator. This is its handle, or 0 if it was never set.
struct sfpu_t {
    uint32_t handle = 0;
};

template <Action kAction>
sfpi_inline sfpu_t act(uint32_t argument, sfpu_t c = {}, sfpu_t d = {}) {
    return {step<kAction>(argument, c.handle, d.handle)};
}

sfpi_inline sfpu_t operate(Opcode opcode, uint32_t mode, sfpu_t c, sfpu_t d = {}, uint32_t immediate = 0) {
    return act<Action::kOperate>(encode(opcode, (immediate & 0xFFF) << 12 | mode), c, d);
}

sfpi_inline uint32_t float_as_uint(float value) { return __builtin_bit_cast(uint32_t, value); }

template <typename T>
concept Scalar = std::integral<T> || (std::is_enum_v<T> && std::is_convertible_v<T, uint32_t>);

template <Scalar T>
sfpi_inline sfpu_t broadcast(T value) {
    return act<sizeof(T) <= 2 ? Action::kShortConstant : Action::kConstant>(value);
}

class vVal {
public:
    sfpi_inline vVal(sfpu_t value = {}) : value_(value) {}
    vVal(const vVal&) = default;
    // Under a condition, only some lanes change.
    sfpi_inline vVal& operator=(const vVal& other) {
        value_ = act<Action::kAssign>(0, other.value_, value_);
        return *this;
    }
    sfpi_inline sfpu_t get() const { return value_; }

private:
    sfpu_t value_;
};

// A vector whose values are known to fit a narrower type.
template <typename Wider, typename Element>
struct Narrow : Wider {
    Narrow() = default;
    sfpi_inline explicit Narrow(sfpu_t value) : Wider(value) {}
    sfpi_inline explicit Narrow(std::same_as<Wider> auto value) : Wider(value) {}
    template <typename From>
        requires std::same_as<From, Element> || (std::integral<From> && std::integral<Element>)
    sfpi_inline explicit Narrow(From value) : Wider(static_cast<Element>(value)) {}
};

}  // namespace impl_

// Scalars of 16 bits. An integer gives the bits, and a float is cut short.
struct sFloat16a {
    sfpi_inline explicit sFloat16a(std::integral auto bits) : bits_(bits) {}
    sfpi_inline uint32_t get() const { return bits_; }

private:
    uint16_t bits_;
};

struct sFloat16b {
    sfpi_inline explicit sFloat16b(std::integral auto bits) : bits_(bits) {}
    sfpi_inline explicit sFloat16b(std::floating_point auto value) : bits_(impl_::float_as_uint(value) >> 16) {}
    sfpi_inline uint32_t get() const { return bits_; }

private:
    uint16_t bits_;
};

// The same in the SFPI of older versions of tt-metal.
using s2vFloat16a = sFloat16a;
using s2vFloat16b = sFloat16b;
struct s2vFloat16 {
    enum Format { fp16a = SFPLOADI_MOD0_FLOATA, fp16b = SFPLOADI_MOD0_FLOATB };
    sfpi_inline s2vFloat16(std::integral auto bits, Format format = fp16b) : bits(bits), format(format) {}

    uint16_t bits;
    Format format;
};

struct vFloat : impl_::vVal {
    vFloat() = default;
    sfpi_inline vFloat(impl_::sfpu_t value) : vVal(value) {}
    sfpi_inline vFloat(float value) : vVal(impl_::broadcast(impl_::float_as_uint(value))) {}
    sfpi_inline vFloat(sFloat16b value) : vVal(impl_::act<impl_::Action::kShortConstant>(value.get() << 16)) {}
    sfpi_inline vFloat(sFloat16a value)
        : vVal(impl_::act<impl_::Action::kOperate>(
              encode(impl_::Opcode::SFPLOADI, SFPLOADI_MOD0_FLOATA << 16 | value.get()))) {}
    sfpi_inline vFloat(s2vFloat16 value)
        : vFloat(value.format == s2vFloat16::fp16a ? vFloat(sFloat16a(value.bits)) : vFloat(sFloat16b(value.bits))) {}
};

struct vInt;

struct vUInt : impl_::vVal {
    vUInt() = default;
    sfpi_inline vUInt(impl_::sfpu_t value) : vVal(value) {}
    sfpi_inline vUInt(impl_::Scalar auto value) : vVal(impl_::broadcast(value)) {}
    sfpi_inline operator vInt() const;
};

using vFloat16a = impl_::Narrow<vFloat, sFloat16a>;
using vFloat16b = impl_::Narrow<vFloat, sFloat16b>;
using vMag = impl_::Narrow<vUInt, uint32_t>;  // below 2^31, so it is the same with or without a sign
using vUInt16 = impl_::Narrow<vMag, uint16_t>;
using vUInt8 = impl_::Narrow<vUInt16, uint8_t>;

struct vInt : impl_::vVal {
    vInt() = default;
    sfpi_inline vInt(impl_::sfpu_t value) : vVal(value) {}
    sfpi_inline vInt(impl_::Scalar auto value) : vVal(impl_::broadcast(value)) {}
    sfpi_inline operator vUInt() const { return get(); }
};

sfpi_inline vUInt::operator vInt() const { return get(); }

// A sign and a magnitude.
struct vSMag : impl_::vVal {
    vSMag() = default;
    sfpi_inline vSMag(impl_::sfpu_t value) : vVal(value) {}
    sfpi_inline vSMag(std::same_as<vMag> auto value) : vVal(value.get()) {}
    sfpi_inline vSMag(std::integral auto value)
        : vVal(impl_::broadcast<uint32_t>(value < 0 ? 0x8000'0000 | -static_cast<uint32_t>(value) : value)) {}
};

using vSMag16 = impl_::Narrow<vSMag, void>;
using vSMag8 = impl_::Narrow<vSMag16, void>;

template <std::derived_from<impl_::vVal> To>
sfpi_inline To as(impl_::vVal value) {
    return To(value.get());
}

template <std::derived_from<impl_::vVal> To>
sfpi_inline To reinterpret(impl_::vVal value) {
    return To(value.get());
}

sfpi_inline vFloat operator+(vFloat a) { return a; }
sfpi_inline vFloat operator-(vFloat a) { return impl_::act<impl_::Action::kNegate>(0, a.get()); }
sfpi_inline vFloat operator+(vFloat a, vFloat b) { return impl_::act<impl_::Action::kAdd>(0, a.get(), b.get()); }
sfpi_inline vFloat operator*(vFloat a, vFloat b) { return impl_::act<impl_::Action::kMultiply>(0, a.get(), b.get()); }
sfpi_inline vFloat operator-(vFloat a, vFloat b) { return a + -b; }

namespace impl_ {

template <typename Vector>
struct ConstantRegister;

template <typename T>
concept Signed = std::same_as<T, vInt> || std::same_as<T, ConstantRegister<vInt>>;
template <typename T>
concept Unsigned = std::derived_from<T, vUInt>;
template <typename T>
concept Integers = Signed<T> || Unsigned<T>;
template <typename A, typename B>
concept IntegerOperands = (Integers<A> && (Integers<B> || Scalar<B>)) || (Scalar<A> && Integers<B>);

template <typename T>
sfpi_inline sfpu_t lanes_of(T operand) {
    if constexpr (Scalar<T>) return broadcast(operand);
    if constexpr (Signed<T>) return operand.get();
    if constexpr (Unsigned<T>) return operand.get();
}

// Scalars take the type of the other operand. In a sum, so do magnitudes.
template <typename T>
constexpr bool kKeepsSumSigned = !Unsigned<T> || std::derived_from<T, vMag>;
template <typename A, typename B>
using Sum = std::conditional_t<(Signed<A> || Signed<B>) && kKeepsSumSigned<A> && kKeepsSumSigned<B>, vInt, vUInt>;
template <typename A, typename B>
using Bits = std::conditional_t<Unsigned<A> || Unsigned<B>, vUInt, vInt>;
template <typename A, typename B>
using Masked =
    std::conditional_t<std::derived_from<A, vMag> && (Scalar<B> || std::derived_from<B, vMag>), vMag, Bits<A, B>>;

// A negative amount shifts right.
sfpi_inline sfpu_t shift(sfpu_t value, sfpu_t amount, bool arithmetic) {
    return operate(Opcode::SFPSHFT, arithmetic ? SFPSHFT_MOD1_ARITHMETIC : 0, amount, value);
}

sfpi_inline sfpu_t shift(sfpu_t value, int amount, bool arithmetic) {
    const uint32_t mode = (kWormhole ? 1 : 5) | (arithmetic ? SFPSHFT_MOD1_ARITHMETIC : 0);
    return operate(Opcode::SFPSHFT, mode, value, value, amount);
}

}  // namespace impl_

// The plain functions are for operands that must first be converted, such as dst_reg[0].
#define XBENCH_INTEGER_OPERATOR(op, Result, opcode, mode)                                         \
    template <typename A, typename B>                                                             \
        requires impl_::IntegerOperands<A, B>                                                     \
    sfpi_inline impl_::Result<A, B> operator op(A a, B b) {                                       \
        return impl_::Result<A, B>(                                                               \
            impl_::operate(impl_::Opcode::opcode, mode, impl_::lanes_of(a), impl_::lanes_of(b))); \
    }                                                                                             \
    sfpi_inline vInt operator op(vInt a, vInt b) { return operator op<vInt, vInt>(a, b); }        \
    sfpi_inline vUInt operator op(vUInt a, vUInt b) { return operator op<vUInt, vUInt>(a, b); }
XBENCH_INTEGER_OPERATOR(+, Sum, SFPIADD, SFPIADD_MOD1_CC_NONE)
XBENCH_INTEGER_OPERATOR(-, Sum, SFPIADD, SFPIADD_MOD1_CC_NONE | SFPIADD_MOD1_ARG_2SCOMP_LREG_DST)
XBENCH_INTEGER_OPERATOR(&, Masked, SFPAND, 0)
XBENCH_INTEGER_OPERATOR(|, Bits, SFPOR, 0)
XBENCH_INTEGER_OPERATOR(^, Bits, SFPXOR, 0)
#undef XBENCH_INTEGER_OPERATOR

sfpi_inline vUInt operator&(vSMag a, unsigned b) { return as<vUInt>(a) & b; }
sfpi_inline vInt operator+(vInt a) { return a; }
sfpi_inline vUInt operator+(vUInt a) { return a; }
sfpi_inline vInt operator-(vInt a) { return 0 - a; }
sfpi_inline vUInt operator-(vUInt a) { return 0 - a; }
sfpi_inline vInt operator~(vInt a) { return impl_::operate(impl_::Opcode::SFPNOT, 0, a.get()); }
sfpi_inline vUInt operator~(vUInt a) { return impl_::operate(impl_::Opcode::SFPNOT, 0, a.get()); }

#define XBENCH_SHIFT(op, Vector, sign, arithmetic)                                  \
    sfpi_inline Vector operator op(Vector a, impl_::Scalar auto b) {                \
        return Vector(impl_::shift(a.get(), sign static_cast<int>(b), arithmetic)); \
    }                                                                               \
    sfpi_inline Vector operator op(Vector a, vUInt b) {                             \
        return Vector(impl_::shift(a.get(), (sign b).get(), arithmetic));           \
    }
XBENCH_SHIFT(<<, vInt, +, false)
XBENCH_SHIFT(<<, vUInt, +, false)
XBENCH_SHIFT(>>, vUInt, -, false)
XBENCH_SHIFT(>>, vMag, -, false)
#ifdef ARCH_WORMHOLE
vInt operator>>(vInt, auto) = delete;  // it has no arithmetic shift
#else
XBENCH_SHIFT(>>, vInt, -, true)
#endif
#undef XBENCH_SHIFT

#define XBENCH_ASSIGNING(op)                                             \
    template <std::derived_from<impl_::vVal> Vector, typename Operand>   \
    sfpi_inline Vector& operator op## = (Vector & a, const Operand& b) { \
        return a = as<Vector>(a op b);                                   \
    }
// clang-format off
XBENCH_ASSIGNING(+) XBENCH_ASSIGNING(-) XBENCH_ASSIGNING(*) XBENCH_ASSIGNING(&) XBENCH_ASSIGNING(|) XBENCH_ASSIGNING(^)
XBENCH_ASSIGNING(<<) XBENCH_ASSIGNING(>>)
// clang-format on
#undef XBENCH_ASSIGNING

#define XBENCH_STEPPING(op)                                                                         \
    sfpi_inline auto operator op##op(std::derived_from<impl_::vVal> auto& a) { return a op## = 1; } \
    sfpi_inline auto operator op##op(std::derived_from<impl_::vVal> auto& a, int) {                 \
        const auto before = a;                                                                      \
        a op## = 1;                                                                                 \
        return before;                                                                              \
    }
        XBENCH_STEPPING(+) XBENCH_STEPPING(-)
#undef XBENCH_STEPPING

    // A hint to Tenstorrent's register allocator.
    struct lreg_pressure {
    sfpi_inline lreg_pressure(bool = true) {}
};

}  // namespace sfpi
