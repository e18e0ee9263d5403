#include "tensix/matrix.h"

#include "base/text.h"
#include "tensix/products.h"

namespace xbench::tensix {
namespace {

using enum Opcode;

constexpr uint32_t kWork = 150;

uint32_t mask_of(Format format) {
    if (has_short_exponent(format)) return 0x8FFF'E000;
    return truncated(~0u, format == Format::kTf32 ? kTf32Places : kBfloat16Places);
}

}  // namespace

uint32_t Matrix::needed_sources(uint32_t word) {
    switch (opcode_of(word)) {
        case MOVA2D:
            return 1 << kSrcA;
        case MOVB2D:
        case MOVB2A:
        case TRNSPSRCB:
        case SHIFTXB:
            return 1 << kSrcB;
        // The chip does not wait in these two, and would give back a bank that it never had.
        case CLEARDVALID:
            return bit(word, 0) ? 0 : bits(word, 22, 2);
        case SETRWC:
            return bits(word, 22, 2);
        default:
            return opcode_of(word) >= MVMUL && opcode_of(word) <= GAPOOL ? 3 : 0;
    }
}

bool Matrix::execute(Thread& thread, uint32_t word) {
    const Opcode opcode = opcode_of(word);
    if (opcode == INCRWC) return thread.rows.increment(word), true;
    const uint32_t needed = opcode == MVMUL ? 3 : needed_sources(word);
    const Bank &a = state_.sources[kSrcA].for_matrix(), &b = state_.sources[kSrcB].for_matrix();
    if (needed & ~(a.is_full << kSrcA | b.is_full << kSrcB)) return false;
    const int new_banks = !a.is_taken + !b.is_taken;
    for (uint32_t n = 0; new_banks && n < 2; ++n)
        if (bit(needed, n)) state_.take(thread, n, state_.sources[n].emptying, Party::kThread);
    thread.wait_until(std::max(bit(needed, kSrcA) ? a.since : 0, bit(needed, kSrcB) ? b.since : 0));
    if (opcode == MVMUL && new_banks == 2) wait_for_restart(thread);
    if (opcode == MVMUL && new_banks == 1) restarts_at_ = 0;
    if (opcode == MVMUL) restarts_at_ += state_.costs->instruction;
    if (thread.origin.site.thread == 1 && opcode != std::exchange(paused_by_, opcode)) thread.wait_until(pause_);

    switch (opcode) {
        case SETRWC:
            thread.rows.set(word);
            give_back(thread, bits(word, 22, 2), thread.config[state_.fields.keeps_banks]);
            return true;
        case CLEARDVALID:
            if (bit(word, 0)) throw Unsupported("CLEARDVALID's reset");
            give_back(thread, bits(word, 22, 2), 0, !bit(word, 1));
            return true;
        case GATESRCRST:
            return true;
        case ZEROACC:
            clear_dst(thread, word);
            return true;
        case ZEROSRC:
            clear_sources(word);
            return true;
        case MOVA2D:
        case MOVDBGA2D:
        case MOVB2D:
            move_to_dst(thread, word);
            break;
        case MOVD2A:
        case MOVD2B:
            move_from_dst(thread, word);
            break;
        case MOVB2A:
            move_between_sources(thread, word);
            break;
        case TRNSPSRCB:
        case SHIFTXB:
            rearrange_b(thread, word);
            break;
        default:
            calculate(thread, word);
            ++calculations_;
    }
    thread.calculated = thread.now + state_.costs->matrix_latency;
    state_.work(thread, Party::kMath, thread.now, thread.now + state_.costs->instruction);
    return true;
}

// Between two matmuls that keep neither operand, a card's multipliers are idle for at least this long.
void Matrix::wait_for_restart(Thread& thread) {
    thread.wait_until(restarts_at_);
    restarts_at_ = thread.now + state_.costs->matmul_restart;
}

Format Matrix::format_of(const Thread& thread, uint32_t source, uint32_t switch_of) const {
    if (thread.config[state_.fields.forces_float16]) return Format::kFloat16;
    const bool is_implied = !state_.wormhole && !thread.config[state_.fields.no_implied_format[switch_of]];
    return is_implied ? state_.sources[source].for_matrix().format : state_.format(thread, switch_of);
}

bool Matrix::is_wide(const Thread& thread) const {
    const Fields& fields = state_.fields;
    return (thread.config[fields.wide_matrix] || thread.config[fields.integer_matrix]) &&
           !thread.config[fields.forces_float16];
}

void Matrix::apply_mode(Thread& thread, uint32_t word) {
    const bool pools = opcode_of(word) == GMPOOL || opcode_of(word) == GAPOOL;
    const uint32_t mode = state_.wormhole ? bits(word, 15, 2) : bits(word, pools ? 15 : 14, 3);
    thread.rows.apply_mode(mode, thread.config, state_.fields);
}

void Matrix::give_back(Thread& thread, uint32_t sources, uint32_t kept, bool flips) {
    for (uint32_t n = 0; n < 2; ++n) {
        if (!bit(sources, n)) continue;
        Source& source = state_.sources[n];
        if (!bit(kept, n))
            state_.hand_over(thread, n, source.emptying, false, Party::kMath, thread.now + state_.costs->bank_return);
        state_.version += source.banks[0].format != source.banks[1].format;
        source.emptying ^= flips;
    }
}

Matrix::Setup Matrix::read_setup(const Thread& thread) const {
    const Config& config = thread.config;
    const Fields& fields = state_.fields;
    const Format a = format_of(thread, kSrcA, kSrcA), b = format_of(thread, kSrcB, kSrcB);
    const bool integers = config[fields.integer_matrix] && !config[fields.forces_float16];
    return {state_.dst_base(thread),
            a,
            {{integers ? ~0u : mask_of(a), integers ? ~0u : mask_of(b)},
             static_cast<uint8_t>(config[fields.first_phase]),
             is_wide(thread),
             has_short_exponent(a),
             integers,
             config[fields.keeps_denormals] != 0,
             state_.wormhole}};
}

void Matrix::calculate(Thread& thread, uint32_t word) {
    const Opcode opcode = opcode_of(word);
    const Setup& setup = setup_.of(state_, thread, [&] { return read_setup(thread); });
    const Precision& precision = setup.precision;
    const uint32_t phase = (precision.phase + thread.rows.phase) % 4;

    const bool pools = opcode == GMPOOL || opcode == GAPOOL;
    const uint32_t mode = bits(word, 19, 2), rows = pools ? 4 : 8,
                   row = State::dst_row(thread, setup.dst_base, bits(word, 0, 10)) & -rows;
    const bool is_elementwise = !pools && opcode != MVMUL, repeats_row = is_elementwise && mode & 2;
    const uint8_t a_row = thread.rows.sources[kSrcA].value & (opcode == GMPOOL ? 0x30 : 0x38);
    const uint8_t b_row = thread.rows.sources[kSrcB].value & (repeats_row ? 0x3F : 0x38);
    const uint8_t a_bank = state_.sources[kSrcA].emptying, b_bank = state_.sources[kSrcB].emptying;
    if (pools && bit(word, 14)) throw Unsupported("pooling that finds indices");
    if (opcode == GMPOOL && (precision.integers || (precision.is_short && precision.wide)))
        throw Unsupported(text("GMPOOL of ", name_of(setup.a), " into 32-bit tile registers"));
    if (opcode == MVMUL && mode) throw Unsupported("MVMUL that repeats a row");

    state_.use_dst(thread, row, precision.wide, Party::kMath);
    const bool accumulates = !is_elementwise || opcode == ELWMUL || bit(word, 21);
    if (opcode == GMPOOL || is_elementwise) {
        using enum Elementwise;
        const Elementwise op = opcode == ELWADD ? kAdd : opcode == ELWSUB ? kSubtract : kMultiply;
        const Operands operands{a_bank, a_row, b_bank, b_row, static_cast<uint16_t>(row), static_cast<uint8_t>(mode)};
        Precision own = precision;
        own.phase = phase;
        is_elementwise
            ? state_.backlog.add(kWork, [=](Contents& it) { elementwise(it, operands, own, op, accumulates); })
            : state_.backlog.add(kWork, [=](Contents& it) { pool_largest(it, operands, own); });
    } else {
        const auto take = [&](Products& job) {
            if (job.count == job.instructions.size() || job.a_bank != a_bank || job.b_bank != b_bank ||
                job.rows != rows || job.precision != precision)
                return false;
            job.instructions[job.count++] = {a_row, b_row, phase, row};
            return true;
        };
        if (!state_.backlog.extend<Products>(kWork, take))
            state_.backlog.add(
                kWork,
                Products{precision, a_bank, b_bank, static_cast<uint8_t>(rows), 1, {{{a_row, b_row, phase, row}}}});
    }
    if (accumulates) thread.wait_until(ready_at(row));
    ready_at(row) = thread.now + state_.costs->matrix_latency;
    if (bits(word, 22, 2)) give_back(thread, bits(word, 22, 2), thread.config[state_.fields.keeps_banks]);
    apply_mode(thread, word);
}

void Matrix::clear_dst(Thread& thread, uint32_t word) {
    constexpr uint32_t kHalf = Dst::kRows / 2, kFaceRows = 16;
    const auto set_defined = [&](uint32_t first, uint32_t count, bool defined) {
        state_.backlog.add(0, [=](Contents& it) { it.dst.set_defined(first, count, defined); });
    };
    const uint32_t mode = bits(word, 19, 2), where = bits(word, 0, 10);
    if (mode == 3) return set_defined(0, Dst::kRows, false);
    if (mode == 2) return set_defined(where % 2 * kHalf, kHalf, false);

    if (mode == 0) {
        const uint32_t row = state_.dst_row(thread, where) % Dst::kRows;
        set_defined(is_wide(thread) ? Dst::wide_row(row) : row, 1, false);
    } else {
        const bool wide = bit(word, state_.wormhole ? 21 : 18), defines = !state_.wormhole && bit(word, 17);
        const uint32_t rows = wide ? 2 * kFaceRows : kFaceRows;
        // Blackhole counts faces from the start of the half that the thread is in.
        const bool is_relative = !state_.wormhole && !thread.config[state_.fields.clears_absolute_rows];
        const bool in_second = is_relative && state_.dst_row(thread, 0) & (wide ? 768 : 512);
        const uint32_t first = where % 256 * rows + (in_second ? kHalf : 0);
        for (uint32_t row = first; first < Dst::kRows && row < first + rows; row += kFaceRows)
            set_defined(row, wide ? kFaceRows / 2 : kFaceRows, defines);
    }
    apply_mode(thread, word);
}

void Matrix::clear_sources(uint32_t word) {
    for (uint32_t n = 0; n < 2; ++n) {
        Source& source = state_.sources[n];
        const uint32_t value = n == kSrcA && bit(word, 4) ? truncated(~0u, kTf32Places) : 0;
        for (uint32_t bank = 0; bit(word, n) && bank < 2; ++bank)
            if (bit(word, 2) || bank == (bit(word, 3) ? source.emptying : source.filling))
                state_.backlog.add(kWork, [=](Contents& it) { it.banks[n][bank].fill(value); });
    }
}

}  // namespace xbench::tensix
