// The matrix unit's instructions that move values without arithmetic.
#include "base/text.h"
#include "base/vectorised.h"
#include "tensix/matrix.h"

namespace xbench::tensix {
namespace {

using enum Opcode;

struct Move {
    Format format;
    bool wide;
    bool low_half;  // of 32-bit values
    uint32_t mask;
    bool flushes, repeats_column;
};

XBENCH_VECTORISED void write_row(const Move& move, const uint32_t* from, Dst& dst, uint32_t row) {
    uint32_t values[kColumns], old[kColumns];
    move.repeats_column ? void(std::fill_n(values, kColumns, *from)) : void(std::copy_n(from, kColumns, values));
    const uint32_t dropped = move.flushes ? ~0u : 0;
    for (uint32_t& x : values) x &= move.mask & ~(x & kExponent ? 0 : dropped);
    if (move.format == Format::kTf32) {
        for (uint32_t& x : values) x = wide_into_dst(x) | (move.low_half ? bfloat16_into_dst(x) : 0);
        return dst.write(row, true, values);
    }
    if (has_short_exponent(move.format))
        for (uint32_t& x : values) x = float16_into_dst(x);
    else
        for (uint32_t& x : values) x = bfloat16_into_dst(x);
    if (move.low_half) {
        dst.read(row, true, old);
        for (uint32_t i = 0; i < kColumns; ++i) values[i] |= old[i] & 0xFFFF'0000;
    }
    dst.write(row, move.low_half, values);
}

XBENCH_VECTORISED void read_row(const Move& move, const Dst& dst, uint32_t row, uint32_t* to) {
    uint32_t values[kColumns];
    dst.read(row, move.wide, values);
    const uint32_t shift = move.wide && !move.low_half ? 16 : 0;
    if (move.format == Format::kTf32)
        for (uint32_t i = 0; i < kColumns; ++i) to[i] = truncated(wide_from_dst(values[i]), kTf32Places);
    else if (has_short_exponent(move.format))
        for (uint32_t i = 0; i < kColumns; ++i) to[i] = float16_from_dst(values[i] >> shift);
    else
        for (uint32_t i = 0; i < kColumns; ++i) to[i] = bfloat16_from_dst(values[i] >> shift);
}

uint32_t source_row(const Thread& thread, uint32_t source, uint32_t offset) {
    return thread.rows.sources[source].value + offset;
}

}  // namespace

// Whichever source it reads, it is SrcA's format that says what Dst gets.
void Matrix::move_to_dst(Thread& thread, uint32_t word) {
    const uint32_t source = opcode_of(word) == MOVB2D ? kSrcB : kSrcA;
    const uint32_t mode = bits(word, source == kSrcB && !state_.wormhole ? 11 : 12, source == kSrcB ? 3 : 2);
    const bool repeats_row = source == kSrcB && mode & 2;
    const uint32_t rows = mode & 2 ? 8 : mode & 4 ? 4 : 1, first = state_.dst_row(thread, bits(word, 0, 10)) & -rows;
    const uint32_t from = source_row(thread, source, bits(word, 17, 6)) & (repeats_row ? ~0u : -rows);

    const Format format = format_of(thread, source, kSrcA), own = format_of(thread, kSrcB, kSrcB);
    const bool is_cut = source == kSrcB && own != Format::kTf32 && !has_short_exponent(own);
    const Move move{format,
                    format == Format::kTf32 || bit(word, 23),
                    bit(word, 23),
                    is_cut ? truncated(~0u, kBfloat16Places) : ~0u,
                    !thread.config[state_.fields.keeps_denormals],
                    source == kSrcB && mode & 1};
    state_.use_dst(thread, first, move.wide, Party::kMath);
    const Bank& bank = state_.sources[source].for_matrix();
    for (uint32_t n = 0; n < rows; ++n) write_row(move, bank.row(from + (repeats_row ? 0 : n)), state_.dst, first + n);
    ready_at(first) = thread.now + state_.costs.matrix_latency;
    apply_mode(thread, word);
}

void Matrix::move_from_dst(Thread& thread, uint32_t word) {
    const uint32_t source = opcode_of(word) == MOVD2B ? kSrcB : kSrcA;
    const uint32_t rows = bit(word, 13) ? 4 : 1, first = state_.dst_row(thread, bits(word, 0, 10)) & -rows;
    const uint32_t to = source_row(thread, source, bits(word, 17, 6)) & -rows;
    // Up to 0.68.0 Blackhole's LLK reaches both halves this way. Only that code says so, since ttsim lacks the switch.
    const bool wide = is_wide(thread) || (!state_.wormhole && state_.dst.narrow_is_top_half && bit(word, 23));
    const Move move{format_of(thread, source, kSrcA), wide, bit(word, 23), ~0u, false, false};
    const bool is_tf32 = move.format == Format::kTf32;
    if (!move.wide && (is_tf32 || move.low_half)) throw Mistake("moves 32-bit values out of 16-bit tile registers");
    if (is_tf32 && move.low_half) throw Unsupported("moving the bits that tf32 drops out of Dst");

    Bank& bank = state_.sources[source].for_matrix();
    for (uint32_t n = 0; n < rows; ++n) read_row(move, state_.dst, first + n, bank.row_to_change(to + n));
    thread.wait_until(ready_at(first));
    pause_ = thread.now + (source == kSrcB ? 4 : 2) * state_.costs.instruction;
    apply_mode(thread, word);
}

void Matrix::move_between_sources(Thread& thread, uint32_t word) {
    const uint32_t rows = bit(word, 13) ? 4 : 1;
    const uint32_t from = source_row(thread, kSrcB, bits(word, 0, 6)) & -rows;
    const uint32_t to = source_row(thread, kSrcA, bits(word, 17, 6)) & -rows;
    const bool flushes = !thread.config[state_.fields.keeps_denormals];
    for (uint32_t n = 0; n < rows; ++n) {
        const uint32_t* values = state_.sources[kSrcB].for_matrix().row(from + n);
        std::transform(values, values + kColumns, state_.sources[kSrcA].for_matrix().row_to_change(to + n),
                       [flushes](uint32_t x) { return flushes ? flushed(x) : x; });
    }
    pause_ = thread.now + 4 * state_.costs.instruction;
    apply_mode(thread, word);
}

void Matrix::rearrange_b(Thread& thread, uint32_t word) {
    Bank& bank = state_.sources[kSrcB].for_matrix();
    if (opcode_of(word) == TRNSPSRCB) {
        constexpr uint32_t kFirstRow = 16;
        for (uint32_t row = 0; row < kColumns; ++row)
            for (uint32_t column = 0; column < row; ++column)
                std::swap(bank.row_to_change(kFirstRow + row)[column], bank.row_to_change(kFirstRow + column)[row]);
        return;
    }
    uint32_t* values = bank.row_to_change(source_row(thread, kSrcB, bits(word, 0, 6)));
    if (bit(word, 10)) *values = 0;
    std::rotate(values, values + 1, values + kColumns);
    thread.now += state_.costs.instruction;
    apply_mode(thread, word);
}

}  // namespace xbench::tensix
