#include "checks/tiles.h"

#include "base/text.h"
#include "checks/accesses.h"
#include "machine/circular_buffers.h"

namespace xbench::checks {
namespace {

using abi::Family;
using tensix::TileAccess;

constexpr uint32_t kAddressUnit = 16;

constexpr const char* kUnits[] = {"SrcA", "SrcB", "the packer"};
constexpr const char* kReconfigs[] = {"reconfig_data_format_srca", "reconfig_data_format_srcb",
                                      "pack_reconfig_data_format"};

bool reads_faces(Family family) {
    return family == Family::kOneOperand || family == Family::kTwoOperands || family == Family::kMatmul ||
           family == Family::kReduce;
}

}  // namespace

void Tiles::name(const Processor& processor, bool in_any_order) {
    Operands operands{{}, processor.arg(0) != abi::kNoCb, in_any_order};
    for (uint32_t n = 0; operands.are_named && n < 2; ++n) {
        const uint32_t cb = processor.arg(n);
        if (!(operands.are_named = check_declared(judge_, processor.site(), core_, cb))) break;
        if (const uint32_t bytes = core_.cbs[cb].page_bytes(); bytes % kAddressUnit)
            reject(Check::ComputeTiles, processor.site(),
                   text("CB ", cb, " has pages of ", bytes, " bytes, but a compute kernel needs a multiple of ",
                        kAddressUnit));
        CbCall& operand = operands.cbs[n] = cb_call(processor, cb, 0, processor.thread == kPack);
        operand.pages = buffers_.covered(operand);
    }
    operands_[processor.thread].set(processor, operands);
}

void Tiles::touch(const tensix::Origin& origin, const TileAccess& access, Family family) {
    const Operands& operands = operands_[origin.site.thread].at(origin.ticket);
    if (!operands.are_named) return;
    const auto distance = [&](const CbCall& it) { return access.range.start - it.pointer; };
    const CbCall& operand =
        operands.cbs[operands.in_any_order ? distance(operands.cbs[1]) < distance(operands.cbs[0]) : access.unit % 2];
    check_format(origin.site, operand, access, family);
    if (operand.at_back) packed_.set(operand.cb);
    // A kernel may read back what it has packed, with no push. The race detector sees to it that the pack came first.
    if (!operand.at_back && !operand.pages && packed_[operand.cb] && access.range.end <= operand.limit) return;
    // It may also rewrite pages in place that its own unpackers hold.
    if (operand.at_back && !operand.pages && access.range.end <= operand.limit &&
        buffers_.room(operand.cb, operand.count, true) > buffers_.room(operand.cb, operand.count, false))
        return;
    // A kernel may add to pages that it has pushed for its own use. If another could be reading them, that is a race.
    if (access.accumulates && !operand.pages && access.range.end <= operand.limit) return;
    // A matmul that goes face by face unpacks a second one, unused, even where a tile has only one.
    if (family == Family::kMatmul && access.face_values && core_.cbs[operand.cb].faces == 1) return;
    if ((family == Family::kTilize || family == Family::kFastTilize) && may_pad(operand))
        return check_rows(origin, operand, access.range);
    // A broadcast reads a whole face's length, also from a later row on or from a page that holds just its scalar.
    if (family == Family::kTwoOperands && !operand.at_back && operand.pages && !is_block(access.format) &&
        distance(operand) < operand.pages * operand.page_bytes + operand.page_bytes / 2 &&
        (distance(operand) % std::max(access.range.size(), 1u) || operand.page_bytes < access.range.size()))
        return check_rows(origin, operand, access.range);
    if (family != Family::kUntilize || operand.at_back) return check_pages(origin.site, operand, access.range.end);
    // An untilize reads more of each row than it uses, and then a row of the tile behind its block.
    if (distance(operand) >= operand.page_bytes)
        check_pages(origin.site, operand, access.range.start + 1 - operand.page_bytes);
}

void Tiles::check_format(Site site, const CbCall& operand, const TileAccess& access, Family family) {
    const CircularBuffer& buffer = core_.cbs[operand.cb];
    if (access.format != buffer.format) {
        return reject(Check::ComputeInit, site,
                      text("CB ", operand.cb, " holds ", name_of(buffer.format), ", but ", kUnits[access.unit],
                           " is set up for ", name_of(access.format), "\nCall ", kReconfigs[access.unit], " first"));
    }
    const uint32_t rows = access.face_values / tensix::kColumns;
    if (!rows || rows == buffer.face_rows || buffer.faces < 2 || !reads_faces(family)) return;
    reject(
        Check::ComputeInit, site,
        text("CB ", operand.cb, " has faces of ", count(buffer.face_rows, "row"), ", but ", kUnits[access.unit],
             " is set up for faces of ", rows, "\nCall reconfig_full_operand_src", access.unit ? "b" : "a", " first"));
}

// A kernel may know by other means that a page is ready, and the race detector sees to it that it does. So a page
// beyond the wait or the reserve is wrong here only if it is not ready. A tensor's shard is there from the start.
void Tiles::check_pages(Site site, const CbCall& operand, uint32_t end) {
    const CircularBuffer& buffer = core_.cbs[operand.cb];
    const uint32_t page = (end - 1 - operand.pointer) / std::max(operand.page_bytes, 1u);
    const auto deed = [&] {
        return text("page ", page, " of CB ", operand.cb, operand.at_back ? " is packed" : " is read");
    };
    const auto is_ready = [&] {
        const int32_t filled = buffer.pushed.total() - operand.count;
        return int64_t{page} < (operand.at_back ? buffers_.room(operand.cb, operand.count, true) : filled);
    };
    const auto uncovered = [&] {
        return text(deed(), operand.at_back ? ", but cb_reserve_back" : ", but cb_wait_front", " covers ",
                    count(operand.pages, "page"));
    };
    const bool is_covered = page < operand.pages || buffer.backed_by_tensor;
    // The counts say nothing of the pages behind a pointer that the kernel has moved or held back by hand.
    const auto is_moved = [&] {
        return operand.pointer != buffer.range.start + operand.count % std::max(buffer.pages, 1u) * buffer.page_bytes();
    };
    if (!is_covered && !is_ready() && !is_moved() && !is_shared(operand.cb, end - 1)) {
        reject(Check::ComputeTiles, site, uncovered());
    } else if (end <= operand.limit) {
        if (!is_covered && operand.pages) judge_.hint(Check::ComputeTiles, site, uncovered);
    } else {
        reject(Check::ComputeTiles, site,
               text(deed(), ", which is past the end of its ", count(buffer.pages, "page"), " of ", buffer.page_bytes(),
                    " bytes. Tile indices do not wrap"));
    }
}

// A tilize always reads the rows of a whole tile. A shard, or pages that are rows, can end before those do.
bool Tiles::may_pad(const CbCall& operand) const {
    const CircularBuffer& buffer = core_.cbs[operand.cb];
    const uint32_t tile_bytes = buffer.faces * buffer.face_rows * tensix::kColumns * value_bits(buffer.format) / 8;
    if (operand.at_back || !buffer.range.contains(operand.pointer)) return false;
    return buffer.backed_by_tensor || (operand.pages && operand.page_bytes != tile_bytes);
}

void Tiles::check_rows(const tensix::Origin& origin, const CbCall& operand, Range range) {
    const bool is_shard = core_.cbs[operand.cb].backed_by_tensor;
    const uint32_t end = is_shard ? operand.limit : std::min(operand.limit, operand.range().end);
    if (range.end <= end || !judge_.applies(Check::ComputeTiles, origin.site)) return;
    const std::string reason = is_shard ? text("unpacks rows past the end of CB ", operand.cb)
                                        : text("unpacks rows of CB ", operand.cb, " past the ",
                                               count(operand.pages, "page"), " that cb_wait_front covers");
    strays_.add(Check::ComputeTiles, {origin.site, reason}, judge_.is_excused(Check::ComputeTiles, origin.site),
                Strays::unpacking(core_.number, origin.ticket, range), {std::max(range.start, end), range.end});
}

// Two CBs on the same bytes give two views of them, and the kernel may wait on either.
bool Tiles::is_shared(uint32_t cb, uint32_t address) const {
    return core_.cbs[cb].range.contains(address) && std::ranges::any_of(core_.declared_cbs, [&](uint32_t other) {
               return other != cb && core_.cbs[other].range.contains(address);
           });
}

void Tiles::reject(Check check, Site site, const std::string& reason) {
    if (judge_.applies(check, site)) judge_.fail(check, site, reason);
}

}  // namespace xbench::checks
