#include "checks/tile_registers.h"

#include "base/text.h"

namespace xbench::checks {
namespace {

using tensix::Dst;
using tensix::Opcode;

// The bits of an instruction that name MATH_PACK, and SEMWAIT's two conditions.
constexpr uint32_t kMathPack = 3, kNotZero = 0, kNotMost = 1;

bool is_on_math_pack(uint32_t word, Opcode opcode) { return tensix::opcode_of(word) == opcode && bit(word, kMathPack); }

}  // namespace

bool waits_to_acquire(uint32_t word) { return is_on_math_pack(word, Opcode::SEMWAIT) && bit(word, kNotMost); }

bool waits_for_commit(uint32_t word) { return is_on_math_pack(word, Opcode::SEMWAIT) && bit(word, kNotZero); }

// While a commit awaits its release, a pack_tile is about that earlier turn.
void TileRegisters::hear(const Processor& processor, abi::Trap trap) {
    const uint32_t value = processor.arg(0);
    if (trap == abi::Trap::kHandOver)
        unreleased_ = value ? unreleased_ + 1 : unreleased_ - (unreleased_ > 0);
    else if (!unreleased_ && value < kRegisters)
        packed_[value].set(processor, Lagging<uint64_t>::ticket_of(processor));
}

void TileRegisters::synchronise(const tensix::Origin& origin, uint32_t word) {
    if (!bit(word, kMathPack) || origin.site.thread == kUnpack) return;
    if (waits_to_acquire(word) || waits_for_commit(word)) {
        Side& side = origin.site.thread == kMath ? math_ : packer_;
        ++side.waits;
        side.since = origin.ticket;
    } else if (is_on_math_pack(word, Opcode::SEMINIT)) {
        sections_ = bits(word, 20, 4) == 2 ? 2 : 1;
        math_.turns = packer_.turns = 0;
    } else if (is_on_math_pack(word, Opcode::SEMPOST)) {
        if (!std::exchange(math_.waits, 0)) reject(origin.site, "tile_regs_commit without tile_regs_acquire");
        ++math_.turns;
    } else if (is_on_math_pack(word, Opcode::SEMGET)) {
        if (!std::exchange(packer_.waits, 0)) reject(origin.site, "tile_regs_release without tile_regs_wait");
        unreduced_[packer_.turns++ % sections_] = 0;
    }
}

void TileRegisters::use(const tensix::Origin& origin, const tensix::DstAccess& access, abi::Family family) {
    const Site site = origin.site;
    if (site.thread == kUnpack) return;
    const Side& side = site.thread == kMath ? math_ : packer_;
    const uint32_t section = side.turns % sections_, capacity = kRegisters / sections_ >> access.wide;
    const bool packs = access.party == tensix::Party::kPackers;
    // The packer's untilize counts on from the last register to the first.
    const uint32_t index =
        (access.row - section * Dst::kRows / 2) % (packs ? Dst::kRows : 2 * Dst::kRows) / Dst::kTileRows;

    if (!side.waits) {
        reject(site, text("tile register ", index, packs ? " is packed" : " is used", " without ",
                          site.thread == kMath ? "tile_regs_acquire" : "tile_regs_wait"));
    } else if (index >= capacity) {
        reject(site, text("tile register ", index, " does not exist: there are ", capacity, " with ",
                          access.wide ? 32 : 16, "-bit accumulation and ", sections_ == 1 ? "full" : "half", " sync"));
    } else if (site.thread == kMath && packed_[index].at(origin.ticket) > side.since) {
        reject(site, text("tile register ", index, " is changed after it was packed. The packer starts only at ",
                          "tile_regs_commit, so it would pack the new values"));
    }

    uint32_t& unreduced = unreduced_[section];
    if (packs) {
        packs_unreduced_ = bit(unreduced, index);
    } else if (access.party == tensix::Party::kMath) {
        const bool may_reduce = family == abi::Family::kReduce || family == abi::Family::kNone;
        unreduced = (unreduced & ~(1u << index)) | uint32_t{!may_reduce} << index;
    }
}

// One side waits for the other, which has ended, or has come round again without ending its turn.
void TileRegisters::explain_deadlock() {
    const auto has_passed_by = [&](ComputeThread thread, const Side& side) {
        return side.waits > 1 || core_.threads[thread]->now.state == Processor::State::kFinished;
    };
    const auto math = core_.coprocessor->stuck(kMath), packer = core_.coprocessor->stuck(kPack);
    if (math && waits_to_acquire(math->word) && has_passed_by(kPack, packer_))
        reject(math->site, text("the tile registers never come free: ", count(math_.turns, "call"),
                                " of tile_regs_commit, but ", packer_.turns, " of tile_regs_release"));
    if (packer && waits_for_commit(packer->word) && has_passed_by(kMath, math_))
        reject(packer->site, text("the packer waits for ever: ", count(packer_.turns + 1, "call"),
                                  " of tile_regs_wait, but ", math_.turns, " of tile_regs_commit"));
}

void TileRegisters::reject(Site site, const std::string& reason) {
    if (judge_.applies(Check::ComputeRegisters, site)) judge_.fail(Check::ComputeRegisters, site, reason);
}

}  // namespace xbench::checks
