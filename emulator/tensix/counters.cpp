#include "tensix/counters.h"

#include "tensix/opcodes.h"

namespace xbench::tensix {

using enum Opcode;

void RowCounters::apply_mode(uint32_t mode, const Config& config, const Fields& fields, bool steps_phase) {
    mode = selected(mode, config, fields);
    const uint32_t both = config.own[fields.source_modes + mode * fields.source_mode_stride];
    for (uint32_t n = 0; n < 2; ++n) sources[n].step(bits(both, 8 * n, 6), bit(both, 8 * n + 6), bit(both, 8 * n + 7));

    const uint32_t of_dst = config.own[fields.dst_modes + mode], amount = bits(of_dst, 0, 10);
    if (bit(of_dst, 12) && !bit(of_dst, 11))
        dst.set(dst.value + amount);
    else
        dst.step(amount, bit(of_dst, 10), bit(of_dst, 11));
    if (steps_phase) phase = bit(of_dst, 15) ? 0 : (phase + bits(of_dst, 13, 2)) % 4;

    const uint32_t bias = config.own[fields.bias_modes + mode];
    upper_modes = !bit(bias, 4) && upper_modes != (bits(bias, 0, 2) != 0);
}

void RowCounters::set(uint32_t word) {
    for (uint32_t n = 0; n < 2; ++n)
        if (bit(word, n)) sources[n].set(bits(word, 6 + 4 * n, 4) + (bit(word, 18 + n) ? sources[n].mark : 0));
    if (bit(word, 2) || bit(word, 21))
        dst.set(bits(word, 14, 4) + (bit(word, 21) ? dst.value : bit(word, 20) ? dst.mark : 0));
    if (bit(word, 3)) phase = 0;
}

void RowCounters::increment(uint32_t word) {
    for (uint32_t n = 0; n < 2; ++n) sources[n].step(bits(word, 6 + 4 * n, 4), bit(word, 18 + n));
    dst.step(bits(word, 14, 4), bit(word, 20));
}

void AddressCounters::execute(uint32_t word) {
    const Opcode opcode = opcode_of(word);
    if (opcode == SETADC) return (bit(word, 20) ? to : from)[bits(word, 18, 2)].set(bits(word, 0, 18));
    if (opcode == SETADCXX) return from[0].set(bits(word, 0, 10)), to[0].set(bits(word, 10, 11));
    for (uint32_t n = 0; n < 4; ++n) {
        Counter& counter = (n < 2 ? from : to)[n % 2 + (opcode >= SETADCZW ? 2 : 0)];
        const uint32_t amount = bits(word, 6 + 3 * n, 3);
        if (opcode == INCADCXY || opcode == INCADCZW)
            counter.add(amount);
        else if (bit(word, n))
            opcode == SETADCXY || opcode == SETADCZW ? counter.set(amount) : counter.add_to_mark(amount);
    }
}

void AddressCounters::apply_pack_mode(uint32_t mode) {
    from[1].step(bits(mode, 0, 4), bit(mode, 4), bit(mode, 5));
    to[1].step(bits(mode, 6, 4), bit(mode, 10), bit(mode, 11));
    from[2].step(bit(mode, 12), false, bit(mode, 13));
    to[2].step(bit(mode, 14), false, bit(mode, 15));
}

}  // namespace xbench::tensix
