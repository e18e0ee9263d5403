#include "tensix/unpackers.h"

#include <cmath>

#include "base/text.h"
#include "base/vectorised.h"
#include "tensix/decoding.h"

namespace xbench::tensix {
namespace {

using enum Format;

constexpr uint32_t kUnitBytes = 16;   // in which L1 is addressed
constexpr uint32_t kSkippedRows = 4;  // the first unpacker's addresses start this far before its register
constexpr uint32_t kFaceRows = 16;
constexpr uint32_t kGarbledBits = 0x4101'4101;  // a value of any format changes
constexpr uint32_t kMostValues = Dst::kRows * kColumns;
// The LLK's untilize reads past its last tile, and so perhaps past the end of L1. It does not use those values.
constexpr uint32_t kMostBytesPastL1 = 8192;

// The fields of UNPACR that no kernel is known to use: contexts by counter, and broadcast, search and flush.
constexpr uint32_t kUnusedFields = 0x632E;

XBENCH_VECTORISED void cut_to_tf32(uint32_t* values, uint32_t count) {
    for (size_t i = 0; i < count; ++i) values[i] = truncated(values[i], kTf32Places);
}

XBENCH_VECTORISED void write_row(Dst& dst, uint32_t row, Format format, const uint32_t* values, uint32_t count) {
    const bool wide = value_bits(format) == 32, is_short = has_short_exponent(format);
    uint32_t kept[kColumns];
    if (count < kColumns) dst.read(row, wide, kept);
    for (uint32_t i = 0; i < count; ++i)
        kept[i] = wide       ? wide_into_dst(values[i])
                  : is_short ? float16_into_dst(values[i])
                             : bfloat16_into_dst(values[i]);
    dst.write(row, wide, kept);
}

}  // namespace

bool Unpackers::execute(Thread& thread, uint32_t word) {
    if (opcode_of(word) == Opcode::UNPACR_NOP) return clear(thread, word);
    if (state_.sources[bit(word, 23)].for_unpacker().is_full) return false;
    unpack(thread, word);
    return true;
}

void Unpackers::unpack(Thread& thread, uint32_t word) {
    const uint32_t unit = bit(word, 23);
    const Config& config = thread.config;
    const Fields::Unpacker& own = state_.fields.unpackers[unit];
    AddressCounters& counters = thread.addresses[unit];
    if (word & kUnusedFields || !bit(word, 7)) throw Unsupported("the form " + hex(word) + " of UNPACR");
    // With contexts, X and Y are the first thread's counters, whichever thread it is.
    if (&thread != &state_.threads[0]) throw Unsupported("UNPACR outside the unpack thread");
    const uint32_t context = bits(word, 10, 3) + config[state_.fields.context_offset[unit]];
    // Wormhole's LLK ends each tile for Dst by unpacking a row of zeros, from wherever the counters point. Every second
    // time that is in a context which nothing sets, and so goes before SrcA's first row and is dropped.
    if (context == 2 && unit == kSrcA && bit(word, 4) && !bit(word, 6) && counters.count() == kColumns) return;
    if (context > 1) throw Unsupported(text("the unpackers' context ", context));
    if (counters.count() > kMostValues) throw Mistake("unpacks from an X counter that is past its end");

    const Job job{unit,
                  context,
                  counters.count(),
                  static_cast<Format>(config[own.in_format]),
                  static_cast<Format>(config[own.out_format]),
                  unit == kSrcA && bit(config[own.to_dst_by_context], context),
                  config[own.tilizes] != 0};
    const Cycle empty_since = state_.take(thread, unit, state_.sources[unit].filling, Party::kUnpackers);
    bit(word, 4) ? values_.assign(job.count, 0) : fetch(thread, job);
    job.to_dst ? put_in_dst(thread, job) : put_in_source(thread, job);
    take_time(thread, unit, job.count * value_bits(job.in) / 8, job.to_dst ? state_.costs.to_dst : state_.costs.unpack,
              empty_since);

    counters.from[2].add(bits(word, 15, 2));
    counters.from[1].add(bits(word, 17, 2));
    counters.to[2].add(bits(word, 19, 2));
    counters.to[1].add(bits(word, 21, 2));
    const uint32_t base = config[state_.fields.source_base[unit]] * kFaceRows;
    if (bit(word, 6)) {
        give_bank(thread, unit, Party::kUnpackers, thread.unpacked[unit]);
        thread.source_rows[unit] = base;
    } else if (config[own.steps_rows]) {
        thread.source_rows[unit] += kFaceRows + base;
    }
}

void Unpackers::fetch(Thread& thread, const Job& job) {
    const Config& config = thread.config;
    const Fields& fields = state_.fields;
    const Fields::Unpacker& own = fields.unpackers[job.unit];
    const AddressCounters::Channel& from = thread.addresses[job.unit].from;
    const uint32_t size = value_bits(job.in);

    const uint64_t x_size = config[job.unit == kSrcA ? fields.context_x_size[job.context] : own.x_size];
    const uint64_t y_size = config[own.y_size], z_size = std::max(config[own.z_size], 1u);
    const uint64_t first = ((from.w() * z_size + from.z()) * y_size + from.y()) * x_size + from.x();
    const uint32_t tile = config[own.base[job.context]] + config[own.offset[job.context]] + 1 + config[own.header];
    const uint64_t exponents = uint64_t{tile} * kUnitBytes;
    const bool has_exponents = is_block(job.in) && !config[own.forces_exponent];
    const uint64_t exponent_count = (x_size * y_size * z_size * std::max(config[own.w_size], 1u) + 15) / kColumns;
    const uint64_t data = exponents + (has_exponents ? (exponent_count + 15) / kUnitBytes * kUnitBytes : 0);

    // To tilize, it takes a run of values from each row of a block.
    const uint32_t run = !job.tilizes ? job.count : !state_.wormhole && size > 8 ? 2 * kColumns : kColumns;
    const uint32_t stride = bits(config[own.row_stride], 0, 12) * kUnitBytes;
    const uint32_t runs_before = job.count ? (job.count - 1) / run : 0, last_run = job.count - runs_before * run;
    const uint64_t start = data + first * size / 8;
    const uint64_t end = data + ((first + last_run) * size + 7) / 8 + (job.tilizes ? runs_before * stride : 0);

    const bool is_configured = bit(config[own.plain_by_context], job.context);
    const auto touch = [&](uint64_t low, uint64_t high) {
        const Range range{static_cast<uint32_t>(std::min<uint64_t>(low, UINT32_MAX)),
                          static_cast<uint32_t>(std::min<uint64_t>(high, UINT32_MAX))};
        state_.observers.tell(&Observer::touches, thread.origin,
                              {range, static_cast<uint8_t>(job.unit), job.in,
                               static_cast<uint32_t>(from.z() ? x_size : 0), job.tilizes, is_configured, false});
        if (high > state_.l1.size() + (job.tilizes ? 0 : kMostBytesPastL1))
            throw Mistake(text("unpacks from ", hex(low), ", outside L1\nCheck the CB and the tile's index"));
    };
    if (job.count) touch(start, end);
    if (job.count && has_exponents)
        touch(exponents + first / kColumns, exponents + (first + job.count - 1) / kColumns + 1);

    const bool converts = job.in == kFloat32 && is_among<kTf32, kBfloat16, kFloat16>(job.out);
    if (job.in != job.out && !converts)
        throw Mistake(text("an unpacker cannot turn ", name_of(job.in), " into ", name_of(job.out)));
    if (is_configured && !job.to_dst && value_bits(job.out) == 32 && !converts) {
        throw Mistake(text("unpacks ", name_of(job.in), " whole for the matrix unit, which has no room for that. ",
                           "A CB that is unpacked to Dst needs a second index for other operations"));
    }
    if (!job.tilizes && job.unit == kSrcA && bits(config[own.row_stride], 4 * job.context, 4))
        throw Unsupported("shifting columns while unpacking");
    if (job.tilizes && is_block(job.in)) throw Mistake(text("a row-major CB cannot hold ", name_of(job.in)));

    const uint32_t in_l1 = end <= state_.l1.size() ? job.count
                                                   : (state_.l1.size() - std::min<uint64_t>(start, state_.l1.size())) *
                                                         8 / size / kColumns * kColumns;
    values_.resize(job.count);
    std::fill(values_.begin() + in_l1, values_.end(), 0);
    if (!in_l1) return;
    const uint8_t* l1 = state_.l1.data();
    if (is_block(job.in)) {
        const uint8_t forced = config[own.exponent];
        return decode_blocks(job.in, l1 + data, has_exponents ? l1 + exponents : &forced, has_exponents, first, in_l1,
                             values_.data());
    }
    const Decoding how{job.in, job.out, config[fields.is_unsigned[job.unit]] != 0,
                       config[own.short_float8_exponent] != 0, state_.wormhole};
    const Range stray = state_.host.garbled(thread.origin, {static_cast<uint32_t>(start), static_cast<uint32_t>(end)});
    for (uint32_t done = 0, row = 0; done < in_l1; done += run, ++row) {
        const uint32_t at = start + row * stride, count = std::min(run, in_l1 - done);
        decode(how, l1 + at, count, &values_[done]);
        for (uint32_t n = 0; stray.size() && n < count; ++n)
            if (stray.contains(at + n * size / 8)) values_[done + n] ^= kGarbledBits;
    }
    if (size == 32 && !job.to_dst) cut_to_tf32(values_.data(), job.count);
}

// As row * 16 + column.
uint32_t Unpackers::first_place(const Thread& thread, const Job& job) const {
    const Config& config = thread.config;
    const Fields::Unpacker& own = state_.fields.unpackers[job.unit];
    const AddressCounters::Channel& to = thread.addresses[job.unit].to;
    const uint32_t bytes =
        to.y() * config[own.y_stride] + to.z() * config[own.z_stride] + to.w() * config[own.w_stride];
    const uint32_t place = bytes / std::max(value_bits(job.out) / 8, 1u);
    if (job.unit == kSrcB) return place;
    const bool adds = job.to_dst || config[state_.fields.adds_context_address];
    return (adds ? place : 0) + config[state_.fields.context_address[job.context]] - kSkippedRows * kColumns;
}

void Unpackers::put_in_dst(Thread& thread, const Job& job) {
    const uint32_t place = first_place(thread, job);
    if (place % kColumns || thread.config[state_.fields.unpackers[kSrcA].transposes])
        throw Unsupported("unpacking to Dst from the middle of a row, or with a transpose");
    const uint32_t rows = thread.config[state_.fields.source_a_by_address] ? kFaceRows : Dst::kRows;
    for (uint32_t done = 0; done < job.count; done += kColumns) {
        write_row(state_.dst, (place + done) / kColumns % rows, job.out, &values_[done],
                  std::min(kColumns, job.count - done));
    }
}

void Unpackers::put_in_source(Thread& thread, const Job& job) {
    Bank& bank = state_.sources[job.unit].for_unpacker();
    const bool is_a = job.unit == kSrcA, transposes = is_a && thread.config[state_.fields.unpackers[kSrcA].transposes];
    const uint32_t first_row =
        is_a && thread.config[state_.fields.source_a_by_address] ? 0 : thread.source_rows[job.unit];
    int32_t place = first_place(thread, job);
    for (uint32_t done = 0, count; done < job.count; done += count, place += count) {
        const uint32_t column = place & (kColumns - 1), row = first_row + place / kColumns;
        count = std::min(kColumns - column, job.count - done);
        if (place < 0) continue;
        if (!transposes) {
            count = std::min((kSourceRows - row % kSourceRows) * kColumns - column, job.count - done);
            std::copy_n(&values_[done], count, bank.row_to_change(row) + column);
        } else {
            for (uint32_t i = 0; i < count; ++i)
                bank.row_to_change(row / kFaceRows * kFaceRows + column + i)[row % kFaceRows] = values_[done + i];
        }
    }
}

// An unpacker takes an instruction once it has begun the one before. It reads L1 ahead of the bank that it fills.
void Unpackers::take_time(Thread& thread, uint32_t unit, uint32_t bytes, double cycles_per_byte, Cycle earliest,
                          Cycle extra) {
    const Costs& costs = state_.costs;
    thread.wait_until(started_[unit]);
    thread.now += costs.unpack_issue;
    const Cycle begin = std::max({thread.now + costs.unpack_latency, free_[unit], earliest});
    started_[unit] = begin - costs.unpack_latency;
    both_free_ = std::max<double>(both_free_, begin) + bytes * costs.both_unpack;
    free_[unit] = std::llround(std::max(begin + bytes * cycles_per_byte, both_free_)) + extra;
    thread.unpacked[unit] = free_[unit] + costs.bank_give;
    state_.work(thread, Party::kUnpackers, begin, free_[unit]);
}

void Unpackers::give_bank(Thread& thread, uint32_t unit, Party giver, Cycle time) {
    Source& source = state_.sources[unit];
    source.for_unpacker().format = static_cast<Format>(thread.config[state_.fields.unpackers[unit].out_format]);
    state_.hand_over(thread, unit, source.filling, true, giver, time);
    source.filling ^= 1;
}

void Unpackers::give_banks(Thread& thread, uint32_t word) {
    for (uint32_t unit = 0; unit < 2; ++unit) {
        if (!bit(word, unit)) continue;
        give_bank(thread, unit, Party::kThread, thread.now + state_.costs.instruction);
        thread.source_rows[unit] = thread.config[state_.fields.source_base[unit]] * kFaceRows;
    }
}

bool Unpackers::clear(Thread& thread, uint32_t word) {
    const uint32_t unit = bit(word, 23), mode = bits(word, 0, 2);
    // Wormhole's two lowest bits choose from: pop a message, clear, do nothing, and one of four others.
    const bool clears = mode == 1, gives = state_.wormhole ? bits(word, 0, 3) == 7 : bit(word, 8);
    const bool only_pauses = mode == 2 || (mode == 0 && !state_.wormhole);
    const bool waits_for_own = bit(word, state_.wormhole ? 4 : 5);
    const uint32_t unknown = state_.wormhole ? 0x7F'FFE8 : 0x7F'FED8;
    if (word & unknown || !(clears || only_pauses || (gives && state_.wormhole)))
        throw Unsupported("the form " + hex(word) + " of UNPACR_NOP");

    Source& source = state_.sources[unit];
    const uint32_t awaited = clears && !waits_for_own ? source.emptying : source.filling;
    if (clears && source.banks[awaited].is_full) return false;
    // On the chip nothing waits here, and a bank that is still full would be lost.
    if (gives && source.for_unpacker().is_full) return false;
    const Cycle earliest = clears || gives ? state_.take(thread, unit, awaited, Party::kUnpackers) : 0;
    if (clears) {
        const uint32_t value = bit(word, 2) ? truncated(~0u, kTf32Places) : 0;
        std::fill_n(source.for_unpacker().row_to_change(0), kSourceRows * kColumns, value);
    }
    take_time(thread, unit, 0, 0, earliest, clears ? state_.costs.clear : 0);
    if (gives) give_bank(thread, unit, Party::kUnpackers, thread.unpacked[unit]);
    return true;
}

}  // namespace xbench::tensix
