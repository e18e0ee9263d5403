#include "tensix/packers.h"

#include <cmath>
#include <cstring>

#include "base/text.h"

namespace xbench::tensix {
namespace {

constexpr uint32_t kUnitBytes = 16;  // in which L1 is addressed and written
constexpr uint32_t kAddressMask = 0x1'FFFF;
constexpr uint32_t kValuesPerWork = 2;

// Other threads' counters, contexts, and the padding of rows.
constexpr uint32_t kUnusedFields = 0x7C'608C;

}  // namespace

void Packers::execute(Thread& thread, uint32_t word) {
    if (word & kUnusedFields) throw Unsupported("the form " + hex(word) + " of PACR");
    if (thread.addresses[2].count() > Packing::kMostValues && !bit(word, 1))
        throw Mistake("packs from an X counter that is past its end");

    const uint32_t chosen = state_.wormhole ? std::max(bits(word, 8, 4), 1u) : 1;
    uint32_t bytes = 0;
    bool accumulates = false;
    for (uint32_t packer = 0; packer < streams_.size(); ++packer) {
        if (!bit(chosen, packer)) continue;
        const Setup& setup = setups_[packer].of(state_, thread, [&] { return read_setup(thread, packer); });
        bytes += pack(thread, packer, word, setup);
        accumulates |= setup.how.accumulates;
    }
    thread.addresses[2].apply_pack_mode(thread.config.own[state_.fields.pack_modes + bits(word, 15, 2)]);

    // They take an instruction when they have all but done the one before.
    const Costs& costs = *state_.costs;
    const double begin = std::max<double>(thread.now, free_);
    free_ = begin + std::max(bytes * (accumulates ? costs.accumulate : costs.pack), costs.pack ? 1.0 : 0.0);
    if (bits(word, 0, 2)) free_ += costs.pack_gap;
    thread.wait_until(static_cast<Cycle>(begin));
    thread.packed = std::llround(free_) + costs.pack_latency;
    state_.work(thread, Party::kPackers, std::llround(begin), std::llround(free_));
}

Packers::Setup Packers::read_setup(const Thread& thread, uint32_t packer) const {
    const Config& config = thread.config;
    const Fields& fields = state_.fields;
    const Fields::Packer& own = fields.packers[packer];
    const Fields::Strides& strides = fields.pack_from;
    Edges edges{.masks = {},
                .row_set = config[fields.row_sets[config[own.row_set]]],
                .plane_rows = static_cast<uint16_t>(config[own.plane_rows]),
                .counts_columns = state_.wormhole,
                .to_infinity = config[fields.masks_to_infinity] != 0};
    for (uint32_t n = 0; n < edges.masks.size(); ++n) edges.masks[n] = config[fields.edge_masks[n]];
    return {.how = {.between = state_.format(thread, TileAccess::kPacker),
                    .out = static_cast<Format>(config[own.out_format]),
                    .wide = config[fields.reads_wide] != 0,
                    .raw = config[fields.reads_raw] != 0,
                    .rounds_to_tf32 = config[fields.rounds_to_tf32] != 0,
                    .is_unsigned = config[fields.reads_unsigned] != 0,
                    .short_float8_exponent = config[fields.packs_short_float8_exponent] != 0,
                    .accumulates = config[own.accumulates] != 0,
                    .relu = static_cast<uint8_t>(config[fields.relu] % 4),
                    .relu_threshold = static_cast<uint16_t>(config[fields.relu_threshold])},
            .edges = edges,
            .base = config[strides.base],
            .x = config[strides.x] % 16,
            .y = config[strides.y],
            .z = config[strides.z],
            .w = config[strides.w],
            .value_bytes = std::max(value_bits(static_cast<Format>(config[own.in_format])) / 8, 1u),
            .first_row = config[own.dst_offset],
            .row_step = config[fields.remaps_dst] ? 16u : 8u};
}

Packers::Stream Packers::open(const Thread& thread, uint32_t packer, Format format) const {
    const Config& config = thread.config;
    const Fields& fields = state_.fields;
    const auto own_address = [&](uint32_t number) {
        return config[fields.packers[number].address] + !config[fields.packers[number].no_header];
    };
    // The top bit makes the other packers' addresses relative to the first's.
    uint32_t address = own_address(packer) + (packer && bit(own_address(0), 31) ? own_address(0) : 0);
    const AddressCounters::Channel& to = thread.addresses[2].to;
    const uint32_t offset = config[fields.pack_to.base] + to.y() * config[fields.pack_to.y] +
                            to.z() * config[fields.pack_to.z] + to.w() * config[fields.pack_to.w];
    address += state_.wormhole ? offset & ~15 : offset / kUnitBytes;
    const uint32_t section = value_bits(format) < 16 ? config[fields.packers[packer].exponent_section] : 0;
    return {((address + section) & kAddressMask) * kUnitBytes, (address & kAddressMask) * kUnitBytes};
}

Runs Packers::find_runs(const Thread& thread, const Setup& setup, uint32_t word) const {
    const AddressCounters::Channel& from = thread.addresses[2].from;
    const uint32_t bytes =
        setup.base + from.x() * setup.x + from.y() * setup.y + from.z() * setup.z + from.w() * setup.w;
    const uint32_t in_unit = kUnitBytes >> std::countr_zero(setup.value_bytes);
    const uint32_t place = bytes / kUnitBytes * in_unit + (from.x() & (in_unit - 1));
    Runs runs{place / kColumns + setup.first_row, static_cast<uint16_t>(bit(word, 1) ? 0 : thread.addresses[2].count()),
              static_cast<uint8_t>(place % kColumns)};
    if (state_.wormhole) return runs;
    if (runs.column + runs.count > kColumns)
        throw Unsupported("packing more than a row through one of Blackhole's interfaces");
    const uint32_t interfaces = bits(word, 8, 4) ? bits(word, 8, 4) : 15;
    if (runs.count == kColumns && !bit(word, 17) && std::has_single_bit(interfaces + 1))
        runs.count *= std::bit_width(interfaces);
    else
        runs.interfaces = interfaces, runs.row_step = bit(word, 17) ? setup.row_step : 1;
    return runs;
}

uint32_t Packers::pack(Thread& thread, uint32_t packer, uint32_t word, const Setup& setup) {
    const Encoding& how = setup.how;
    if (!streams_[packer]) {
        how.check();
        streams_[packer] = open(thread, packer, how.out);
    }
    Stream& stream = *streams_[packer];
    Packing job{how, find_runs(thread, setup, word), bit(word, 12), false, {}, {}, setup.edges, stream.place};
    uint32_t count = 0, first_row = 0;
    job.runs.for_each([&](uint32_t row, uint32_t, uint32_t length) {
        if (!std::exchange(count, count + length)) first_row = row;
        job.is_masked |= setup.edges.pass(stream.place, length) != 0xFFFF;
    });
    if (count && !job.is_of_zeros) state_.use_dst(thread, first_row, how.wide, Party::kPackers);
    if (is_block(how.out) && count % kColumns) throw Unsupported(text("packing part of a row as ", name_of(how.out)));

    job.exponents = advance(thread, stream.exponents, is_block(how.out) ? count / kColumns : 0, job);
    job.data = advance(thread, stream.data, count * value_bits(how.out) / 8, job);
    Backlog& backlog = state_.backlog;
    if (count && !backlog.extend<Packing>(count / kValuesPerWork, [&](Packing& last) { return last.absorb(job); }))
        backlog.add(count / kValuesPerWork, job);
    for (const Range range : {job.data, job.exponents})
        if (range.size()) backlog.will_write(range);
    if (!bits(word, 0, 2)) return job.data.size();

    for (uint32_t* address : {&stream.data, &stream.exponents}) {
        const Range padding = advance(thread, *address, -*address % kUnitBytes, job);
        if (!padding.size()) continue;
        backlog.add(0, [padding](Contents& it) { std::memset(it.l1 + padding.start, 0, padding.size()); });
        backlog.will_write(padding);
    }
    streams_[packer].reset();
    return job.data.size();
}

Range Packers::advance(const Thread& thread, uint32_t& address, uint32_t bytes, const Packing& job) {
    if (!bytes) return {};
    const Range range{address, address += bytes};
    if (thread.origin.site != untold_origin_.site) tell();
    untold_origin_ = thread.origin;
    const auto before = std::ranges::find(untold_, range.start, [](const TileAccess& it) { return it.range.end; });
    if (before == untold_.end()) {
        untold_.push_back(
            {range, TileAccess::kPacker, job.how.out, 0, false, true, job.is_masked, job.how.accumulates});
    } else {
        before->range.end = range.end;
        before->is_masked |= job.is_masked;
    }
    if (range.end <= state_.l1_bytes) return range;
    tell();
    throw Mistake(text("packs to ", hex(range.start), ", outside L1\nCheck the CB and the tile's index"));
}

void Packers::tell_all() {
    std::ranges::sort(untold_, {}, [](const TileAccess& it) { return it.range.start; });
    for (auto it = untold_.begin(); it != untold_.end();) {
        TileAccess whole = *it;
        for (++it; it != untold_.end() && it->range.start <= whole.range.end; ++it) {
            whole.range.end = std::max(whole.range.end, it->range.end);
            whole.is_masked |= it->is_masked;
        }
        state_.observers.tell(&Observer::touches, untold_origin_, whole);
        state_.host.l1_changed(whole.range, static_cast<Cycle>(free_));
    }
    untold_.clear();
}

}  // namespace xbench::tensix
