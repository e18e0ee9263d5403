// The configuration registers: where each chip keeps the fields that the emulator heeds.
//
// A bit that belongs to none of these is refused when it is set. The comments give the names of cfg_defines.h.
#pragma once

#include <array>
#include <cstdint>

#include "base/bits.h"

namespace xbench::tensix {

constexpr uint32_t kConfigWords = 224, kThreadWords = 68;

struct Field {
    uint8_t word, shift, width;
};
struct ThreadField : Field {};

class Fields {
public:
    static const Fields& of(bool wormhole);

    const bool wormhole;
    std::array<uint32_t, kConfigWords> known{};
    std::array<uint16_t, kThreadWords> known_to_threads{};

    const uint32_t words = pick(224, 188);  // in one state
    const uint32_t first_thcon = pick(64, 52);
    const uint32_t first_global = pick(180, 152);  // from here on, both states are one

    // ---- Each thread's own, written by SETC16 ----

    const ThreadField state = of_thread(0, 0, 1);
    const ThreadField dst_offset = of_thread(1, 0, 12);
    const ThreadField no_implied_format[2] = {of_thread(2, 0, pick(1, 0)), of_thread(3, 0, pick(1, 0))};
    const ThreadField upper_address_modes = of_thread(2, 0, pick(0, 1));  // ADDR_MOD_SET_Base
    const ThreadField source_base[2] = {of_thread(pick(5, 3), 0, 2), of_thread(pick(6, 4), 0, 2)};
    const ThreadField source_a_by_address = of_thread(pick(5, 3), 2, 1);  // SRCA_SET_SetOvrdWithAddr
    const ThreadField keeps_banks = of_thread(pick(7, 5), 0, 2);          // CLR_DVALID_Src*_Disable
    const ThreadField first_phase = of_thread(pick(11, 6), 0, 2);
    const ThreadField forces_float16 = of_thread(pick(55, 56), 0, 1);  // FP16A_FORCE_Enable
    const ThreadField context_offset[2] = {of_thread(pick(41, 39), 0, 4), of_thread(pick(41, 39), 8, 4)};
    const uint8_t source_modes = of_threads(pick(12, 7), 8, pick(1, 2), 16), source_mode_stride = pick(1, 2);
    const uint8_t dst_modes = of_threads(pick(28, 23), 8, 1, 16);
    const uint8_t bias_modes = of_threads(pick(47, 48), 8, 1, 5);
    const uint8_t pack_modes = of_threads(pick(37, 31), 4, 1, 16);

    // ---- The matrix unit and the vector unit ----

    const Field other_format[3] = {field(0, 0, 4), field(0, 5, 4), field(0, 10, 4)};  // SrcA's, SrcB's, the packer's
    const Field has_other_format[3] = {field(0, 4, 1), field(0, 9, 1), field(0, 14, 1)};
    const Field format[3] = {field(1, 17, 4), field(1, 21, 4), field(1, 25, 4)};
    const Field is_unsigned[2] = {field(1, 15, 1), field(1, 16, 1)};
    const Field wide_matrix = field(1, 29, 1), wide_vector = field(1, 30, 1), integer_matrix = field(1, 31, 1);
    const Field keeps_denormals = field(2, 0, 1);  // Zero_Flag_disabled_src
    const Field dst_base = field(6, 0, 16);
    const Field seed = field(pick(186, 164), 0, 32);
    const Field remaps_dst = field(220, 1, pick(1, 0));
    const Field clears_absolute_rows = field(220, 3, pick(1, 0));
    const Field scratch[3] = {field(209, 0, pick(32, 0)), field(210, 0, pick(32, 0)), field(211, 0, pick(32, 0))};

    // ---- The unpackers ----

    struct Unpacker {
        Field in_format, x_size, y_size, z_size, w_size, header;  // the tile descriptor
        Field out_format, transposes, tilizes, steps_rows, to_dst, row_stride;
        Field to_dst_by_context, plain_by_context, forces_exponent, exponent, short_float8_exponent;
        Field base[2], offset[2];  // by context
        Field y_stride, z_stride, w_stride;
    };
    const Unpacker unpackers[2] = {unpacker(0), unpacker(1)};
    const Field context_address[2] = {field(pick(84, 72), 0, 16), field(pick(84, 72), 16, 16)};  // Dest_cntx*
    const Field context_x_size[2] = {field(pick(86, 74), 0, 16), field(pick(86, 74), 16, 16)};
    const Field adds_context_address = field(pick(50, 41), 8, 1);

    // ---- The packers. Blackhole has the first alone. ----

    struct Packer {
        Field exponent_section, address, out_format, in_format, no_header, accumulates, plane_rows, dst_offset, row_set;
    };
    const Packer packers[4] = {packer(0), packer(1), packer(2), packer(3)};
    struct Strides {
        Field x, y, z, w, base;
    };
    const Strides pack_from = strides(pick(12, 8), pick(16, 12)), pack_to = strides(pick(14, 10), pick(17, 13));
    const Field reads_wide = field(pick(18, 14), 0, 1), reads_unsigned = field(pick(18, 14), 1, 1);
    const Field reads_raw = field(pick(18, 14), 2, 1), rounds_to_tf32 = field(pick(18, 14), 3, 1);
    const Field relu = field(2, 2, 4), relu_threshold = field(2, 6, 16);
    const Field packs_short_float8_exponent = field(71, 23, pick(1, 0));
    const Field row_sets[4] = {whole(pick(20, 16)), whole(pick(21, 17)), whole(pick(22, 18)), whole(pick(23, 19))};
    const Field edge_masks[4] = {field(pick(24, 20), 0, 16), field(pick(25, 21), 0, 16), field(pick(26, 22), 0, 16),
                                 field(pick(27, 23), 0, 16)};
    const Field masks_to_infinity = field(pick(24, 20), 16, 1);

private:
    explicit Fields(bool wormhole);

    uint8_t pick(int on_blackhole, int on_wormhole) const { return wormhole ? on_wormhole : on_blackhole; }
    // A width of 0 is a field that this chip lacks. It reads as 0.
    Field field(int word, int shift, int width);
    Field whole(int word) { return field(word, 0, 32); }
    ThreadField of_thread(int word, int shift, int width);
    uint8_t of_threads(int first, int count, int stride, int width);
    Unpacker unpacker(int number);
    Packer packer(int number);
    Strides strides(int word, int base);
};

// One of the two states, as a thread sees it.
class Config {
public:
    uint32_t operator[](Field field) const { return extract(state[field.word], field); }
    uint32_t operator[](ThreadField field) const { return extract(own[field.word], field); }

    uint32_t* state;
    std::array<uint16_t, kThreadWords> own{};

private:
    static uint32_t extract(uint32_t word, Field field) { return word >> field.shift & ((1ull << field.width) - 1); }
};

}  // namespace xbench::tensix
