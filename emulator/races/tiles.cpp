// The detector's part that follows the coprocessor.
#include <algorithm>

#include "races/detector.h"

namespace xbench::races {

using tensix::Origin;
using tensix::Party;

void Detector::signals(const Origin& origin, Party party, tensix::Signal signal, Cycle) {
    Local& local = locals_[origin.site.core];
    if (signal.kind != tensix::Signal::kBank) {
        finish_unpacking(origin.site.core);
    } else if (party == Party::kUnpackers && local.unpacking.origin.ticket == origin.ticket &&
               local.untilizes.at(origin.ticket)) {
        // An untilize hands each bank over with a read that it does not use, of the tile behind the last.
        local.unpacking.pieces.clear();
    }
    local.pipeline->signal(origin, party, signal);
}

void Detector::awaits(const Origin& origin, Party party, tensix::Signal signal) {
    locals_[origin.site.core].pipeline->await(origin, party, signal);
}

void Detector::joins(const Origin& origin, Party waiter, Party party) {
    finish_unpacking(origin.site.core);
    locals_[origin.site.core].pipeline->join(origin, waiter, party);
}

void Detector::touches(const Origin& origin, const tensix::TileAccess& tile) {
    const uint32_t core = origin.site.core;
    Range range = tile.range;
    // An untilize reads a whole face's length from the start of each row, and keeps only the row.
    if (origin.site.thread == checks::kUnpack && locals_[core].untilizes.at(origin.ticket))
        range.end = std::min(range.end, range.start + tensix::kColumns * value_bits(tile.format) / 8);
    if (range.end > world_.chip.arch.l1_bytes) return;
    Pipeline& pipeline = *locals_[core].pipeline;
    if (tile.unit == tensix::TileAccess::kPacker) {
        const Ref<Access> access = pipeline.access(origin, true);
        access->range = range;
        return write({false, core}, range, access, {nullptr, Bytes::Change::kDifferent});
    }
    Unpacking& unpacking = locals_[core].unpacking;
    if (unpacking.origin.ticket != origin.ticket || unpacking.origin.site.thread != origin.site.thread)
        finish_unpacking(core);
    if (!unpacking.access) {
        unpacking.access = pipeline.access(origin, false);
        unpacking.origin = origin;
    }
    unpacking.pieces.push_back(range);
}

void Detector::read_pieces(uint32_t core) {
    const Ref<Access> access = std::move(locals_[core].unpacking.access);
    std::vector<Range>& pieces = locals_[core].unpacking.pieces;
    std::ranges::sort(pieces, {}, &Range::start);
    for (auto piece = pieces.begin(); piece != pieces.end();) {
        Range whole = *piece;
        for (++piece; piece != pieces.end() && piece->start <= whole.end; ++piece)
            whole.end = std::max(whole.end, piece->end);
        read({false, core}, whole, access);
    }
    pieces.clear();
}

}  // namespace xbench::races
