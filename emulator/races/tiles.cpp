// The detector's part that follows the coprocessor.
#include <algorithm>

#include "base/text.h"
#include "races/detector.h"
#include "races/report.h"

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
        if (tile.accumulates) accumulate(core, range, access);
        return write({false, core}, range, access, {nullptr, Bytes::Change::kDifferent});
    }
    range.end = std::min(range.end, strays_.part_of(Strays::unpacking(core, origin.ticket, range)).start);
    if (!range.size()) return;
    Unpacking& unpacking = locals_[core].unpacking;
    if (unpacking.origin.ticket != origin.ticket || unpacking.origin.site.thread != origin.site.thread)
        finish_unpacking(core);
    if (!unpacking.access) {
        unpacking.access = pipeline.access(origin, false);
        unpacking.origin = origin;
    }
    unpacking.pieces.push_back(range);
}

// The packer reads what it adds to. A value that has been used since it was written is most often an earlier result.
void Detector::accumulate(uint32_t core, Range range, const Ref<Access>& access) {
    const Node node{false, core};
    if (const Cell* cell = shadows_.find(node, range.start);
        cell && !cell->uses().empty() && !cell->uses().back().mark()) {
        const auto words = [&] {
            return text("adds to the bytes at ", describe(world_, node, range.start), ", which ", kMention,
                        " has used already\nTo start a new sum, call pack_reconfig_l1_acc(0) first");
        };
        judge_.hint(Check::ComputeTiles, site_of(*access), words, {site_of(*cell->uses().back())});
    }
    read(node, range, access);
}

// The math and pack threads share the vector unit's registers and flags, whichever tiles they work on.
void Detector::uses(const Origin& origin, const tensix::DstAccess& access) {
    if (access.party != Party::kVector) return;
    const std::optional<Site> rival = locals_[origin.site.core].pipeline->use_vector_unit(origin);
    if (!rival || !judge_.applies(Check::Race, origin.site) || !judge_.applies(Check::Race, *rival)) return;
    judge_.fail(Check::Race, origin.site,
                text("uses the vector unit while ", kMention,
                     " may be using it. The threads share its registers, so each would spoil the other's values\nKeep "
                     "vector functions on one thread, or make one wait for the other"),
                *rival);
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
