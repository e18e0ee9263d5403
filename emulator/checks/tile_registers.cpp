#include "checks/tile_registers.h"

#include "base/text.h"

namespace xbench::checks {
namespace {

using tensix::Dst;
using tensix::Opcode;
using tensix::Party;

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
    if (origin.site.thread == kUnpack) return;
    Side& side = side_of(origin.site);
    if (tensix::opcode_of(word) == Opcode::SEMWAIT) side.is_last_wait = bit(word, kMathPack);
    if (waits_to_acquire(word) || waits_for_commit(word)) {
        ++side.waits;
        side.since = origin.ticket;
    } else if (is_on_math_pack(word, Opcode::SEMINIT)) {
        sections_ = bits(word, 20, 4) == 2 ? 2 : 1;
        math_.turns = packer_.turns = 0;
    } else if (is_on_math_pack(word, Opcode::SEMPOST)) {
        if (!std::exchange(math_.waits, 0)) reject(origin.site, "tile_regs_commit without tile_regs_acquire");
        check_done(math_.engine, origin.site, "matrix unit", "MATH");
        check_done(math_.vector, origin.site, "vector unit", "WAIT_SFPU");
        ++math_.turns;
    } else if (is_on_math_pack(word, Opcode::SEMGET)) {
        if (!std::exchange(packer_.waits, 0)) reject(origin.site, "tile_regs_release without tile_regs_wait");
        check_done(packer_.engine, origin.site, "packer", "PACK");
        packer_.vector = {};
        unreduced_[packer_.turns++ % sections_] = 0;
    }
}

void TileRegisters::join(const tensix::Origin& origin, Party waiter, Party party) {
    if (origin.site.thread == kUnpack) return;
    Side& side = side_of(origin.site);
    const bool waits_for_all = waiter == Party::kProcessor;
    side.is_last_wait = false;
    if (waits_for_all || party == Party::kVector) side.vector = {};
    if (waits_for_all || party == (origin.site.thread == kMath ? Party::kMath : Party::kPackers)) side.engine = {};
}

void TileRegisters::use(const tensix::Origin& origin, const tensix::DstAccess& access, abi::Family family) {
    const Site site = origin.site;
    if (site.thread == kUnpack) return;
    Side& side = side_of(site);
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

    check_order(side, site, access, index);

    uint32_t& unreduced = unreduced_[section];
    if (packs) {
        packed_content_ = !bit(unreduced, index)            ? Content::kReduced
                          : bit(by_vector_[section], index) ? Content::kVectorResult
                                                            : Content::kUnreduced;
    } else if (access.party == tensix::Party::kVector) {
        by_vector_[section] |= 1u << index;
    } else if (access.party == tensix::Party::kMath) {
        const bool may_reduce = family == abi::Family::kReduce || family == abi::Family::kNone;
        unreduced = (unreduced & ~(1u << index)) | uint32_t{!may_reduce} << index;
        by_vector_[section] &= ~(1u << index);
    }
}

// A thread only starts each unit's work. The packer and the vector unit then go at their own paces.
void TileRegisters::check_order(Side& side, Site site, const tensix::DstAccess& access, uint32_t index) {
    const bool packs = access.party == Party::kPackers, is_vector = access.party == Party::kVector;
    if (access.overtakes && side.is_last_wait && side.waits) {
        reject(site, text("tile register ", index, " may be ", packs ? "packed" : "changed",
                          " before this thread holds it, since its wait for the registers does not stall this "
                          "unit\nWait by a TTI_SEMWAIT whose mask has p_stall::STALL_",
                          packs       ? "PACK"
                          : is_vector ? "SFPU"
                                      : "MATH"));
    } else if (packs && bit(side.vector.registers, index)) {
        reject(site,
               text("tile register ", index, " is packed while the vector unit may still be changing it, for ",
                    kMention, "\nCall PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU)) between the two"),
               side.vector.site);
    } else if (is_vector && site.thread == kPack && bit(side.engine.registers, index)) {
        reject(site,
               text("tile register ", index, " is changed while the packer may still be reading it, for ", kMention,
                    "\nCall PACK(TTI_STALLWAIT(p_stall::STALL_SFPU, p_stall::PACK)) between the two"),
               side.engine.site);
    }
    if (access.party == Party::kMath && site.thread == kPack) return;
    Work& work = is_vector ? side.vector : side.engine;
    work = {work.registers | 1u << index, site};
}

void TileRegisters::check_done(Work& work, Site site, const char* unit, const char* condition) {
    if (!std::exchange(work.registers, 0)) return;
    reject(site,
           text("hands the tile registers over while the ", unit, " may still be using them, for ", kMention,
                "\nStall for p_stall::", condition, " first"),
           work.site);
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

void TileRegisters::reject(Site site, const std::string& reason, std::optional<Site> mention) {
    constexpr Check kCheck = Check::ComputeRegisters;
    if (judge_.applies(kCheck, site) && (!mention || judge_.applies(kCheck, *mention)))
        judge_.fail(kCheck, site, reason, mention);
}

}  // namespace xbench::checks
