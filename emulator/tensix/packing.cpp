#include "tensix/packing.h"

#include "base/vectorised.h"

namespace xbench::tensix {
namespace {

// `values` has room for a row beyond the last run. Gives their end.
XBENCH_VECTORISED uint32_t* read_runs(const Dst& dst, Runs runs, bool wide, uint32_t* values) {
    runs.for_each([&](uint32_t row, uint32_t column, uint32_t count) {
        dst.read(row, wide, values);
        if (column) std::copy(values + column, values + kColumns, values);
        values += count;
    });
    return values;
}

XBENCH_VECTORISED void mask_edges(const Packing& job, uint32_t* values) {
    const uint32_t filler = job.edges.to_infinity ? job.how.minus_infinity() : 0;
    Edges::Place place = job.place;
    job.runs.for_each([&](uint32_t, uint32_t column, uint32_t count) {
        const uint32_t mask = job.edges.pass(place, count) >> column;
        for (uint32_t i = 0; i < count; ++i) values[i] = bit(mask, i) ? values[i] : filler;
        values += count;
    });
}

}  // namespace

void Packing::operator()(Contents& contents) const {
    alignas(64) uint32_t room[kMostValues + kColumns];
    const std::span values(room, read_runs(contents.dst, runs, how.wide, room));
    if (is_of_zeros) std::ranges::fill(values, 0);
    convert_early(how, values);
    if (is_masked) mask_edges(*this, room);
    convert_late(how, values, contents.l1 + data.start, contents.l1 + exponents.start);
}

}  // namespace xbench::tensix
