#include "tensix/packers.h"

#include <cmath>
#include <cstring>

#include "base/text.h"
#include "base/vectorised.h"

namespace xbench::tensix {
namespace {

constexpr uint32_t kUnitBytes = 16;  // in which L1 is addressed and written
constexpr uint32_t kAddressMask = 0x1'FFFF;
constexpr uint32_t kMostValues = Dst::kRows * kColumns;

// Other threads' counters, contexts, and the padding of rows.
constexpr uint32_t kUnusedFields = 0x7C'608C;

// `values` has room for a row beyond the last run.
XBENCH_VECTORISED void read_run(const Dst& dst, uint32_t row, uint32_t column, bool wide, uint32_t* values) {
    dst.read(row, wide, values);
    if (column) std::copy(values + column, values + kColumns, values);
}

}  // namespace

void Packers::execute(Thread& thread, uint32_t word) {
    if (word & kUnusedFields) throw Unsupported("the form " + hex(word) + " of PACR");
    if (thread.addresses[2].count() > kMostValues && !bit(word, 1))
        throw Mistake("packs from an X counter that is past its end");

    const uint32_t chosen = state_.wormhole ? std::max(bits(word, 8, 4), 1u) : 1;
    uint32_t bytes = 0;
    bool accumulates = false;
    for (uint32_t packer = 0; packer < streams_.size(); ++packer) {
        if (!bit(chosen, packer)) continue;
        const Encoding how = encoding(thread, packer);
        bytes += pack(thread, packer, word, how);
        accumulates |= how.accumulates;
    }
    thread.addresses[2].apply_pack_mode(thread.config.own[state_.fields.pack_modes + bits(word, 15, 2)]);

    // They take an instruction when they have all but done the one before.
    const Costs& costs = state_.costs;
    const double begin = std::max<double>(thread.now, free_);
    free_ = begin + std::max(bytes * (accumulates ? costs.accumulate : costs.pack), costs.pack ? 1.0 : 0.0);
    if (bits(word, 0, 2)) free_ += costs.pack_gap;
    thread.wait_until(static_cast<Cycle>(begin));
    thread.packed = std::llround(free_) + costs.pack_latency;
    state_.work(thread, Party::kPackers, std::llround(begin), std::llround(free_));
}

Encoding Packers::encoding(const Thread& thread, uint32_t packer) const {
    const Config& config = thread.config;
    const Fields& fields = state_.fields;
    return {.between = state_.format(thread, TileAccess::kPacker),
            .out = static_cast<Format>(config[fields.packers[packer].out_format]),
            .wide = config[fields.reads_wide] != 0,
            .raw = config[fields.reads_raw] != 0,
            .rounds_to_tf32 = config[fields.rounds_to_tf32] != 0,
            .is_unsigned = config[fields.reads_unsigned] != 0,
            .short_float8_exponent = config[fields.packs_short_float8_exponent] != 0,
            .accumulates = config[fields.packers[packer].accumulates] != 0,
            .relu = config[fields.relu] % 4,
            .relu_threshold = config[fields.relu_threshold]};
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

void Packers::find_runs(const Thread& thread, uint32_t packer, uint32_t word, Format format) {
    const Config& config = thread.config;
    const Fields::Strides& strides = state_.fields.pack_from;
    const AddressCounters::Channel& from = thread.addresses[2].from;
    const uint32_t bytes = config[strides.base] + from.x() * (config[strides.x] % 16) + from.y() * config[strides.y] +
                           from.z() * config[strides.z] + from.w() * config[strides.w];
    const uint32_t value_bytes = std::max(value_bits(format) / 8, 1u), in_unit = kUnitBytes / value_bytes;
    const uint32_t place = bytes / kUnitBytes * in_unit + from.x() % in_unit;
    const uint32_t row = place / kColumns + config[state_.fields.packers[packer].dst_offset];
    uint32_t column = place % kColumns, left = bit(word, 1) ? 0 : thread.addresses[2].count();

    runs_.clear();
    if (state_.wormhole) {
        for (uint32_t next = row; left; ++next, column = 0) {
            runs_.push_back({next, column, std::min(left, kColumns - column)});
            left -= runs_.back().count;
        }
        return;
    }
    if (column + left > kColumns) throw Unsupported("packing more than a row through one of Blackhole's interfaces");
    const uint32_t stride = !bit(word, 17) ? 1 : config[state_.fields.remaps_dst] ? 16 : 8;
    const uint32_t interfaces = bits(word, 8, 4) ? bits(word, 8, 4) : 15;
    for (uint32_t n = 0; left && n < 4; ++n)
        if (bit(interfaces, n)) runs_.push_back({row + n * stride, column, left});
}

uint32_t Packers::pack(Thread& thread, uint32_t packer, uint32_t word, const Encoding& how) {
    if (!streams_[packer]) {
        how.check();
        streams_[packer] = open(thread, packer, how.out);
    }
    Stream& stream = *streams_[packer];
    find_runs(thread, packer, word, static_cast<Format>(thread.config[state_.fields.packers[packer].in_format]));

    values_.resize((runs_.size() + 1) * kColumns);
    uint32_t count = 0;
    for (const Run& run : runs_) {
        read_run(state_.dst, run.row, run.column, how.wide, &values_[count]);
        count += run.count;
    }
    const std::span values(values_.data(), count);
    if (bit(word, 12))
        std::ranges::fill(values, 0);
    else if (count)
        state_.use_dst(thread, runs_[0].row, how.wide, Party::kPackers);
    if (is_block(how.out) && count % kColumns) throw Unsupported(text("packing part of a row as ", name_of(how.out)));

    convert_early(how, values);
    const bool is_masked = mask_edges(thread, packer, how);
    const uint32_t bytes = count * value_bits(how.out) / 8, exponents = is_block(how.out) ? count / kColumns : 0;
    convert_late(how, values, advance(thread, stream.data, bytes, how, is_masked),
                 advance(thread, stream.exponents, exponents, how, is_masked));

    if (bits(word, 0, 2)) {
        for (uint32_t* address : {&stream.data, &stream.exponents}) {
            const uint32_t padding = -*address % kUnitBytes;
            std::fill_n(advance(thread, *address, padding, how, is_masked), padding, 0);
        }
        streams_[packer].reset();
    }
    return bytes;
}

// Gives whether it left anything out.
bool Packers::mask_edges(const Thread& thread, uint32_t packer, const Encoding& how) {
    const Config& config = thread.config;
    const Fields& fields = state_.fields;
    const uint32_t row_set = config[fields.row_sets[config[fields.packers[packer].row_set]]];
    const uint32_t filler = config[fields.masks_to_infinity] ? how.minus_infinity() : 0;
    Stream& stream = *streams_[packer];
    bool is_masked = false;
    uint32_t* values = values_.data();
    for (const Run& run : runs_) {
        if (const uint32_t mask = config[fields.edge_masks[bits(row_set, stream.row % 16 * 2, 2)]]; mask != 0xFFFF) {
            is_masked = true;
            for (uint32_t i = 0; i < run.count; ++i) values[i] = bit(mask, run.column + i) ? values[i] : filler;
        }
        values += run.count;
        if ((stream.column += state_.wormhole ? run.count : kColumns) < kColumns) continue;
        stream.column -= kColumns;
        if (++stream.row == config[fields.packers[packer].plane_rows]) stream.row = 0;
    }
    return is_masked;
}

uint8_t* Packers::advance(const Thread& thread, uint32_t& address, uint32_t bytes, const Encoding& how,
                          bool is_masked) {
    if (!bytes) return nullptr;
    const Range range{address, address += bytes};
    if (thread.origin.site != untold_origin_.site) tell();
    untold_origin_ = thread.origin;
    const auto before = std::ranges::find(untold_, range.start, [](const TileAccess& it) { return it.range.end; });
    if (before == untold_.end()) {
        untold_.push_back({range, TileAccess::kPacker, how.out, 0, false, true, is_masked, how.accumulates});
    } else {
        before->range.end = range.end;
        before->is_masked |= is_masked;
    }
    if (range.end <= state_.l1.size()) return &state_.l1[range.start];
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
