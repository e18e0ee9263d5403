// The builtins of Tenstorrent's compiler that tt-metal's functions call for themselves.
#pragma once

#include "xbench/vector/conditions.h"

namespace sfpi::impl_ {

sfpi_inline sfpu_t __builtin_rvtt_sfpmad(sfpu_t a, sfpu_t b, sfpu_t c, unsigned mode) {
    return {multiply_add(a.handle, b.handle, c.handle, mode)};
}

sfpi_inline sfpu_t __builtin_rvtt_sfpgt(sfpu_t d, sfpu_t c, unsigned mode) {
    return operate(Opcode::SFPGT, mode, c, d);
}

sfpi_inline sfpu_t __builtin_rvtt_sfpmul24(sfpu_t a, sfpu_t b, unsigned mode) {
    return operate(Opcode::SFPMUL24, mode, a, b);
}

// Unless its mode says otherwise, it narrows the enabled lanes by the sum's sign.
sfpi_inline sfpu_t __builtin_rvtt_sfpiadd_i(sfpu_t value, int addend, unsigned mode) {
    const vInt sum = vInt(value) + addend;
    if (!(mode & SFPIADD_MOD1_CC_NONE))
        step<Action::kNarrow>(0, (mode & SFPIADD_MOD1_CC_GTE0 ? sum >= 0 : sum < 0).lanes);
    return sum.get();
}

sfpi_inline sfpu_t transfer(Opcode opcode, int address, uint32_t format, uint32_t address_mode, sfpu_t value = {}) {
    const uint32_t fields = format << 16 | address_mode << address_mode_shift(kWormhole) | (address & 0x3FF);
    return act<Action::kOperate>(encode(opcode, fields), {}, value);
}

sfpi_inline sfpu_t __builtin_rvtt_sfpload(int address, unsigned format, unsigned address_mode) {
    return transfer(Opcode::SFPLOAD, address, format, address_mode);
}

sfpi_inline void __builtin_rvtt_sfpstore(sfpu_t value, int address, unsigned format, unsigned address_mode) {
    transfer(Opcode::SFPSTORE, address, format, address_mode, value);
}

}  // namespace sfpi::impl_

// The others are found through their operands.
using sfpi::impl_::__builtin_rvtt_sfpload;
