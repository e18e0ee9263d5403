#include "tensix/unpackers.h"

#include <cmath>

#include "base/text.h"

namespace xbench::tensix {
namespace {

using enum Format;

constexpr uint32_t kUnitBytes = 16;   // in which L1 is addressed
constexpr uint32_t kSkippedRows = 4;  // the first unpacker's addresses start this far before its register
constexpr uint32_t kFaceRows = 16;
constexpr uint32_t kValuesPerWork = 8, kClearingWork = 60;
// The LLK's untilize reads past its last tile, and so perhaps past the end of L1. It does not use those values.
constexpr uint32_t kMostBytesPastL1 = 8192;

// The fields of UNPACR that no kernel is known to use: contexts by counter, and broadcast, search and flush.
constexpr uint32_t kUnusedFields = 0x632E;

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
    if (counters.count() > Unpacking::kMostValues) throw Mistake("unpacks from an X counter that is past its end");

    Unpacking job{};
    job.how = {static_cast<Format>(config[own.in_format]), static_cast<Format>(config[own.out_format]),
               config[state_.fields.is_unsigned[unit]] != 0, config[own.short_float8_exponent] != 0, state_.wormhole};
    job.unit = unit;
    job.bank = state_.sources[unit].filling;
    job.to_dst = unit == kSrcA && bit(config[own.to_dst_by_context], context);
    job.count = counters.count();
    const Cycle empty_since = state_.take(thread, unit, job.bank, Party::kUnpackers);
    if (!bit(word, 4)) find_source(thread, context, job);
    find_place(thread, context, job);
    state_.backlog.add(job.count / kValuesPerWork, job);
    take_time(thread, unit, job.count * value_bits(job.how.in) / 8,
              job.to_dst ? state_.costs->to_dst : state_.costs->unpack, empty_since);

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

void Unpackers::find_source(const Thread& thread, uint32_t context, Unpacking& job) {
    const Config& config = thread.config;
    const Fields& fields = state_.fields;
    const Fields::Unpacker& own = fields.unpackers[job.unit];
    const AddressCounters::Channel& from = thread.addresses[job.unit].from;
    const Format in = job.how.in, out = job.how.out;
    const uint32_t size = value_bits(in), count = job.count;
    const bool tilizes = config[own.tilizes];

    const uint64_t x_size = config[job.unit == kSrcA ? fields.context_x_size[context] : own.x_size];
    const uint64_t y_size = config[own.y_size], z_size = std::max(config[own.z_size], 1u);
    const uint64_t first = ((from.w() * z_size + from.z()) * y_size + from.y()) * x_size + from.x();
    const uint32_t tile = config[own.base[context]] + config[own.offset[context]] + 1 + config[own.header];
    const uint64_t exponents = uint64_t{tile} * kUnitBytes;
    job.has_exponents = is_block(in) && !config[own.forces_exponent];
    const uint64_t exponent_count = (x_size * y_size * z_size * std::max(config[own.w_size], 1u) + 15) / kColumns;
    const uint64_t data = exponents + (job.has_exponents ? (exponent_count + 15) / kUnitBytes * kUnitBytes : 0);

    // To tilize, it takes a run of values from each row of a block.
    const uint32_t run = !tilizes ? count : !state_.wormhole && size > 8 ? 2 * kColumns : kColumns;
    const uint32_t stride = bits(config[own.row_stride], 0, 12) * kUnitBytes;
    const uint32_t runs_before = tilizes && count ? (count - 1) / run : 0, last_run = count - runs_before * run;
    const uint64_t start = data + first * size / 8;
    const uint64_t end = data + ((first + last_run) * size + 7) / 8 + runs_before * stride;

    const bool is_configured = bit(config[own.plain_by_context], context);
    const auto touch = [&](uint64_t low, uint64_t high) {
        const Range range{static_cast<uint32_t>(std::min<uint64_t>(low, UINT32_MAX)),
                          static_cast<uint32_t>(std::min<uint64_t>(high, UINT32_MAX))};
        state_.observers.tell(
            &Observer::touches, thread.origin,
            {range, job.unit, in, static_cast<uint32_t>(from.z() ? x_size : 0), tilizes, is_configured, false});
        if (high > state_.l1_bytes + (tilizes ? 0 : kMostBytesPastL1))
            throw Mistake(text("unpacks from ", hex(low), ", outside L1\nCheck the CB and the tile's index"));
    };
    const uint64_t first_exponent = exponents + first / kColumns;
    if (count) touch(start, end);
    if (count && job.has_exponents) touch(first_exponent, exponents + (first + count - 1) / kColumns + 1);

    const bool converts = in == kFloat32 && is_among<kTf32, kBfloat16, kFloat16>(out);
    if (in != out && !converts) throw Mistake(text("an unpacker cannot turn ", name_of(in), " into ", name_of(out)));
    if (is_configured && !job.to_dst && value_bits(out) == 32 && !converts) {
        throw Mistake(text("unpacks ", name_of(in), " whole for the matrix unit, which has no room for that. ",
                           "A CB that is unpacked to Dst needs a second index for other operations"));
    }
    if (!tilizes && job.unit == kSrcA && bits(config[own.row_stride], 4 * context, 4))
        throw Unsupported("shifting columns while unpacking");
    if (tilizes && is_block(in)) throw Mistake(text("a row-major CB cannot hold ", name_of(in)));

    const uint32_t in_l1_from = std::min<uint64_t>(start, state_.l1_bytes);
    job.in_l1 = end <= state_.l1_bytes ? count : (state_.l1_bytes - in_l1_from) * 8 / size / kColumns * kColumns;
    if (!job.in_l1) return;
    // A stride may be shorter than a run.
    const uint64_t reach = runs_before ? std::max(end, start + (runs_before - 1) * stride + run * size / 8) : end;
    state_.backlog.will_read({static_cast<uint32_t>(job.has_exponents ? std::min(first_exponent, start) : start),
                              static_cast<uint32_t>(std::min<uint64_t>(reach, state_.l1_bytes))});
    job.run = run, job.stride = stride;
    job.start = is_block(in) ? data : start;
    job.exponents = exponents, job.first = first, job.forced_exponent = config[own.exponent];
    job.garbled = state_.host.garbled(thread.origin, {static_cast<uint32_t>(start), static_cast<uint32_t>(end)});
}

void Unpackers::find_place(const Thread& thread, uint32_t context, Unpacking& job) const {
    const Config& config = thread.config;
    const Fields& fields = state_.fields;
    const Fields::Unpacker& own = fields.unpackers[job.unit];
    const AddressCounters::Channel& to = thread.addresses[job.unit].to;
    const uint32_t bytes =
        to.y() * config[own.y_stride] + to.z() * config[own.z_stride] + to.w() * config[own.w_stride];
    job.place = bytes >> std::countr_zero(std::max(value_bits(job.how.out) / 8, 1u));
    job.rows = thread.source_rows[job.unit] % kSourceRows;
    if (job.unit == kSrcB) return;

    const bool adds = job.to_dst || config[fields.adds_context_address],
               by_address = config[fields.source_a_by_address];
    job.place = (adds ? job.place : 0) + config[fields.context_address[context]] - kSkippedRows * kColumns;
    job.transposes = config[own.transposes];
    job.rows = job.to_dst ? (by_address ? kFaceRows : Dst::kRows) : by_address ? 0 : job.rows;
    if (job.to_dst && (job.place % kColumns || job.transposes))
        throw Unsupported("unpacking to Dst from the middle of a row, or with a transpose");
}

// An unpacker takes an instruction once it has begun the one before. It reads L1 ahead of the bank that it fills.
void Unpackers::take_time(Thread& thread, uint32_t unit, uint32_t bytes, double cycles_per_byte, Cycle earliest,
                          Cycle extra) {
    const Costs& costs = *state_.costs;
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
    const auto format = static_cast<Format>(thread.config[state_.fields.unpackers[unit].out_format]);
    state_.version += std::exchange(source.for_unpacker().format, format) != format;
    state_.hand_over(thread, unit, source.filling, true, giver, time);
    source.filling ^= 1;
}

void Unpackers::give_banks(Thread& thread, uint32_t word) {
    for (uint32_t unit = 0; unit < 2; ++unit) {
        if (!bit(word, unit)) continue;
        give_bank(thread, unit, Party::kThread, thread.now + state_.costs->instruction);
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
        state_.backlog.add(kClearingWork,
                           [=, bank = source.filling](Contents& it) { it.banks[unit][bank].fill(value); });
    }
    take_time(thread, unit, 0, 0, earliest, clears ? state_.costs->clear : 0);
    if (gives) give_bank(thread, unit, Party::kUnpackers, thread.unpacked[unit]);
    return true;
}

}  // namespace xbench::tensix
