// The matrix unit's instructions that move values without arithmetic.
#include "base/text.h"
#include "base/vectorised.h"
#include "tensix/matrix.h"

namespace xbench::tensix {
namespace {

using enum Opcode;

constexpr uint32_t kRowWork = 8;

struct Move {
    Format format;
    bool wide;
    bool low_half;  // of 32-bit values
    uint32_t mask;
    bool flushes, repeats_column;
};

void write_row(const Move& move, const uint32_t* from, Dst& dst, uint32_t row) {
    UnsignedWords halves[2];
    uint32_t values[kColumns];
    if (move.low_half) dst.read(row, true, values);
    for (uint32_t n = 0; n < 2; ++n) {
        UnsignedWords x =
            move.repeats_column ? UnsignedWords{} + *from : loaded<UnsignedWords>(from + n * kColumns / 2);
        x &= move.flushes ? UnsignedWords((x & kExponent) != 0) & move.mask : UnsignedWords{} + move.mask;
        const UnsignedWords narrow = has_short_exponent(move.format) ? float16_into_dst(x) : bfloat16_into_dst(x);
        if (move.format == Format::kTf32)
            halves[n] = narrow << 16 | (x & 0xFFFF) | (move.low_half ? narrow : UnsignedWords{});
        else
            halves[n] =
                move.low_half ? narrow | (loaded<UnsignedWords>(values + n * kColumns / 2) & 0xFFFF'0000) : narrow;
    }
    dst.write(row, move.format == Format::kTf32 || move.low_half, halves[0], halves[1]);
}

void read_row(const Move& move, const Dst& dst, uint32_t row, uint32_t* to) {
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

// The same row again and again, if there is no `step`.
XBENCH_VECTORISED void write_rows(const Move& move, const BankValues& bank, uint32_t from, uint32_t step, Dst& dst,
                                  uint32_t first, uint32_t rows) {
    for (uint32_t n = 0; n < rows; ++n) write_row(move, bank.row(from + n * step), dst, first + n);
}

XBENCH_VECTORISED void read_rows(const Move& move, const Dst& dst, uint32_t first, BankValues& bank, uint32_t to,
                                 uint32_t rows) {
    for (uint32_t n = 0; n < rows; ++n) read_row(move, dst, first + n, bank.row_to_change(to + n));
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
    state_.backlog.add(rows * kRowWork, [=, bank = state_.sources[source].emptying](Contents& it) {
        write_rows(move, it.banks[source][bank], from, !repeats_row, it.dst, first, rows);
    });
    ready_at(first) = thread.now + state_.costs->matrix_latency;
    apply_mode(thread, word);
}

void Matrix::move_from_dst(Thread& thread, uint32_t word) {
    const uint32_t source = opcode_of(word) == MOVD2B ? kSrcB : kSrcA;
    const uint32_t rows = bit(word, 13) ? 4 : 1, first = state_.dst_row(thread, bits(word, 0, 10)) & -rows;
    const uint32_t to = source_row(thread, source, bits(word, 17, 6)) & -rows;
    // Up to 0.68.0 Blackhole's LLK reaches both halves this way. Only that code says so, since ttsim lacks the switch.
    const bool wide = is_wide(thread) || (!state_.wormhole && state_.narrow_is_top_half && bit(word, 23));
    const Move move{format_of(thread, source, kSrcA), wide, bit(word, 23), ~0u, false, false};
    const bool is_tf32 = move.format == Format::kTf32;
    if (!move.wide && (is_tf32 || move.low_half)) throw Mistake("moves 32-bit values out of 16-bit tile registers");
    if (is_tf32 && move.low_half) throw Unsupported("moving the bits that tf32 drops out of Dst");

    state_.backlog.add(rows * kRowWork, [=, bank = state_.sources[source].emptying](Contents& it) {
        read_rows(move, it.dst, first, it.banks[source][bank], to, rows);
    });
    thread.wait_until(ready_at(first));
    pause_ = thread.now + (source == kSrcB ? 4 : 2) * state_.costs->instruction;
    apply_mode(thread, word);
}

void Matrix::move_between_sources(Thread& thread, uint32_t word) {
    const uint32_t rows = bit(word, 13) ? 4 : 1;
    const uint32_t from = source_row(thread, kSrcB, bits(word, 0, 6)) & -rows;
    const uint32_t to = source_row(thread, kSrcA, bits(word, 17, 6)) & -rows;
    const bool flushes = !thread.config[state_.fields.keeps_denormals];
    const uint8_t a = state_.sources[kSrcA].emptying, b = state_.sources[kSrcB].emptying;
    state_.backlog.add(rows * kRowWork, [=](Contents& it) {
        for (uint32_t n = 0; n < rows; ++n) {
            const uint32_t* values = it.banks[kSrcB][b].row(from + n);
            std::transform(values, values + kColumns, it.banks[kSrcA][a].row_to_change(to + n),
                           [flushes](uint32_t x) { return flushes ? flushed(x) : x; });
        }
    });
    pause_ = thread.now + 4 * state_.costs->instruction;
    apply_mode(thread, word);
}

void Matrix::rearrange_b(Thread& thread, uint32_t word) {
    const uint8_t b = state_.sources[kSrcB].emptying;
    if (opcode_of(word) == TRNSPSRCB) {
        return state_.backlog.add(kColumns * kRowWork, [b](Contents& it) {
            constexpr uint32_t kFirstRow = 16;
            uint32_t* face = it.banks[kSrcB][b].row_to_change(kFirstRow);
            for (uint32_t row = 0; row < kColumns; ++row)
                for (uint32_t column = 0; column < row; ++column)
                    std::swap(face[row * kColumns + column], face[column * kColumns + row]);
        });
    }
    state_.backlog.add(kRowWork, [=, row = source_row(thread, kSrcB, bits(word, 0, 6))](Contents& it) {
        uint32_t* values = it.banks[kSrcB][b].row_to_change(row);
        if (bit(word, 10)) *values = 0;
        std::rotate(values, values + 1, values + kColumns);
    });
    thread.now += state_.costs->instruction;
    apply_mode(thread, word);
}

}  // namespace xbench::tensix
