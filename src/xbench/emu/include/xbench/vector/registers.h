// dst_reg, l_reg and the constant registers.
#pragma once

#include "xbench/vector/builtins.h"
#include "xbench/vector/conversions.h"

namespace sfpi {

enum class DataLayout { Default, FSrcB, F32, F16a, F16b, I32, U32, U16, SM32, SM16, M32, LO16, HI16 };
enum class LRegs : uint8_t { LReg0, LReg1, LReg2, LReg3, LReg4, LReg5, LReg6, LReg7, LRegCount };

namespace impl_ {

template <typename Vector>
constexpr DataLayout layout_of(DataLayout chosen) {
    using enum DataLayout;
    if (chosen != Default) return chosen;
    if (std::derived_from<Vector, vFloat>)
        return std::same_as<Vector, vFloat16a> ? F16a : std::same_as<Vector, vFloat16b> ? F16b : FSrcB;
    if (std::same_as<Vector, vInt>) return kWormhole ? SM32 : I32;
    if (std::derived_from<Vector, vSMag>) return std::same_as<Vector, vSMag16> ? SM16 : SM32;
    return std::same_as<Vector, vUInt16> ? U16 : U32;
}

// 32 values of the tile registers: every other column of four rows of a face.
template <DataLayout kLayout = DataLayout::Default>
class DstValues {
public:
    sfpi_inline constexpr DstValues(int address, uint32_t address_mode)
        : address_(address), address_mode_(address_mode) {}
    DstValues(const DstValues&) = default;

    template <DataLayout kChosen = kLayout>
    sfpi_inline constexpr auto mode(int address_mode = -1) const {
        return DstValues<kChosen == DataLayout::Default ? kLayout : kChosen>(
            address_, address_mode < 0 ? address_mode_ : address_mode);
    }

    sfpi_inline constexpr int get() const { return address_; }

    // No templates, so that the other side can be converted.
#define XBENCH_ACCESS(Vector)                                        \
    sfpi_inline void operator=(Vector value) const { store(value); } \
    sfpi_inline operator Vector() const { return load<Vector>(); }
    // clang-format off
    XBENCH_ACCESS(vFloat) XBENCH_ACCESS(vFloat16a) XBENCH_ACCESS(vFloat16b) XBENCH_ACCESS(vInt) XBENCH_ACCESS(vUInt)
    XBENCH_ACCESS(vMag) XBENCH_ACCESS(vUInt16) XBENCH_ACCESS(vSMag) XBENCH_ACCESS(vSMag16)
    // clang-format on
#undef XBENCH_ACCESS
            sfpi_inline void operator=(float value) const {
        store(vFloat(value));
    }
    sfpi_inline void operator=(const DstValues& other) const { store(other.template load<vFloat>()); }
    sfpi_inline vFloat operator-() const { return -load<vFloat>(); }
    // SFPI for older versions of tt-metal takes two of these for floats.
    sfpi_inline vFloat operator+(std::same_as<DstValues> auto other) const { return load<vFloat>() + vFloat(other); }
    sfpi_inline vFloat operator-(std::same_as<DstValues> auto other) const { return load<vFloat>() - vFloat(other); }

private:
    // Whether the vector and the layout differ in how they write negative integers.
    template <typename Vector>
    static constexpr bool kConverts =
        std::same_as<Vector, vInt> ? layout_of<Vector>(kLayout) == DataLayout::SM32
                                   : std::same_as<Vector, vSMag> && kLayout == DataLayout::I32;

    template <typename Vector>
    sfpi_inline sfpu_t transfer(Opcode opcode, sfpu_t value = {}) const {
        constexpr DataLayout layout = layout_of<Vector>(kLayout);
        static_assert(std::derived_from<Vector, vFloat> == (layout <= DataLayout::F16b),
                      "this DataLayout is not for this type");
        // In the order of DataLayout. Wormhole converts integers on the way.
        constexpr uint32_t kFormats[] = {0, 0, 3, 1, 2, 4, 4, 6, 4, 8, 4, 9, 7};
        constexpr uint32_t format =
            kWormhole && kConverts<Vector> ? SFPLOAD_MOD0_FMT_SM32 : kFormats[static_cast<int>(layout)];
        return impl_::transfer(opcode, address_, format, address_mode_, value);
    }

    template <typename Vector>
    sfpi_inline Vector load() const {
        const sfpu_t value = transfer<Vector>(Opcode::SFPLOAD);
        if constexpr (kWormhole || !kConverts<Vector>) return Vector(value);
        return std::same_as<Vector, vInt> ? as<Vector>(smag_to_int(value)) : as<Vector>(int_to_smag(value));
    }

    template <typename Vector>
    sfpi_inline void store(Vector value) const {
        sfpu_t stored = value.get();
        if constexpr (!kWormhole && kConverts<Vector>)
            stored = std::same_as<Vector, vInt> ? int_to_smag(stored).get() : smag_to_int(stored).get();
        transfer<Vector>(Opcode::SFPSTORE, stored);
    }

    int address_;
    uint32_t address_mode_;
};

struct DstFile {
    sfpi_inline constexpr DstValues<> operator[](int index) const {
        return DstValues<>(index * SFP_DESTREG_STRIDE, SFPLOAD_ADDR_MODE_NOINC);
    }
    sfpi_inline void operator+=(int count) const { issue(encode(Opcode::INCRWC, count * SFP_DESTREG_STRIDE << 14)); }
    sfpi_inline void operator++() const { *this += 1; }
    sfpi_inline void operator++(int) const { *this += 1; }
};

struct LocalRegister {
    sfpi_inline void operator=(vVal value) const { act<Action::kWriteRegister>(index, value.get()); }
    sfpi_inline void operator=(const LocalRegister& other) const { *this = vVal(other.get()); }
    template <std::derived_from<vVal> Vector>
    sfpi_inline operator Vector() const {
        return Vector(get());
    }
    sfpi_inline sfpu_t get() const { return act<Action::kReadRegister>(index); }
    sfpi_inline void in_use() const {}

    uint32_t index;
};

struct LocalFile {
    sfpi_inline LocalRegister operator[](LRegs which) const { return {static_cast<uint32_t>(which)}; }
};

template <typename Vector>
struct ConstantRegister {
    sfpi_inline void operator=(Vector value) const { act<Action::kWriteRegister>(index, value.get()); }
    template <typename From>
        requires std::constructible_from<Vector, From>
    sfpi_inline void operator=(From value) const {
        act<Action::kWriteRegister>(index, Vector(value).get());
    }
    sfpi_inline operator Vector() const { return get(); }
    sfpi_inline sfpu_t get() const { return act<Action::kReadRegister>(index); }

    uint32_t index;
};

}  // namespace impl_

constexpr impl_::DstFile dst_reg;
constexpr impl_::LocalFile l_reg;

constexpr impl_::ConstantRegister<vFloat> vConst0{CREG_IDX_0}, vConst1{CREG_IDX_1}, vConstNeg1{CREG_IDX_NEG_1},
    vConst0p8373{CREG_IDX_0P837300003}, vConstFloatPrgm0{CREG_IDX_PRGM1}, vConstFloatPrgm1{CREG_IDX_PRGM2},
    vConstFloatPrgm2{CREG_IDX_PRGM3};
constexpr impl_::ConstantRegister<vInt> vConstIntPrgm0{CREG_IDX_PRGM1}, vConstIntPrgm1{CREG_IDX_PRGM2},
    vConstIntPrgm2{CREG_IDX_PRGM3}, vConstTileId{CREG_IDX_TILEID};

}  // namespace sfpi
