#include "checks/accesses.h"

#include <cstring>

#include "base/text.h"
#include "machine/accesses.h"

namespace xbench::checks {
namespace {

std::string deed(const MemoryAccess& access) {
    return text(access.stored ? "stores " : "loads ", count(access.bytes, "byte"), " at ", hex(access.address));
}

// The loader leaves a gap behind each of the two lists.
void check_arg_index(Judge& judge, const Processor& processor, uint32_t address) {
    const bool is_common = address < processor.args.start;
    const Range given = is_common ? processor.common_args : processor.args;
    const Range gap{given.end, processor.common_args.start + abi::kArgsBytes};
    if (!gap.contains(address) || !judge.applies(Check::ArgIndex, processor.site())) return;
    const char* noun = is_common ? "common arg" : "runtime arg";
    judge.fail(Check::ArgIndex, processor.site(),
               text("reads ", noun, " ", (address - given.start) / 4, ", but it was given ",
                    count(given.size() / 4, noun), ", and they count from 0"));
}

// Kernels may clear the firmware's zeros once more.
bool harms_firmware(const World& world, const Processor& processor, const MemoryAccess& access) {
    const uint32_t address = access.range().start;
    if (!world.is_firmware(access.range()) || world.firmware_memory.is_scratch(address)) return false;
    return !world.firmware_memory.zeros.contains(address) ||
           std::memcmp(processor.l1->load(access.range()), access.stored, access.bytes);
}

void check_outside_l1(const World& world, Judge& judge, const Processor& processor, const MemoryAccess& access) {
    const uint32_t address = access.range().start;
    if (address - abi::kRamBase < sizeof processor.local || is_below_stack(processor, address))
        return check_stack(world, judge, processor);
    if (!access.stored && address >= L1::kBytes && processor.readable(address, access.bytes)) return;
    if (check_undeclared_address(judge, processor.site(), *processor.core, address)) return;
    if (const uint32_t cb = (address - abi::kUndeclaredBase) / abi::kUndeclaredStride;
        cb < abi::kMaxCbs && processor.computes() && judge.applies(Check::L1Bounds, processor.site()))
        return judge.fail(
            Check::L1Bounds, processor.site(),
            text(access.stored ? "stores" : "loads", " through a pointer of CB ", cb,
                 " that this thread does not have\nOnly the unpack thread has a CB's read pointer, and only "
                 "the pack thread its write pointer. Use read_tile_value() or get_tile_address()"));
    if (judge.applies(Check::L1Bounds, processor.site()))
        judge.fail(Check::L1Bounds, processor.site(),
                   text(deed(access), ", outside L1, which ends at ", hex(world.chip.arch.l1_bytes)));
}

}  // namespace

void check_access(const World& world, Judge& judge, const Processor& processor, const MemoryAccess& access) {
    const Site site = processor.site();
    if (access.address & (access.bytes - 1) && judge.applies(Check::Alignment, site))
        judge.fail(
            Check::Alignment, site,
            text(deed(access), ", which is not a multiple of ", access.bytes, ". A card would round the address down"));
    if (access.address >= world.chip.arch.l1_bytes) return check_outside_l1(world, judge, processor, access);
    if (!access.stored) return check_arg_index(judge, processor, access.address);
    if (harms_firmware(world, processor, access) && judge.applies(Check::L1Bounds, site))
        judge.fail(Check::L1Bounds, site,
                   text(deed(access), ", but L1 below ", hex(world.cb_base), " belongs to the firmware"));
}

void check_stack(const World& world, Judge& judge, const Processor& processor) {
    const uint32_t floor = abi::kRamBase + processor.ram_floor, sp = processor.x[riscv::kSp];
    if (sp >= floor || !judge.applies(Check::Stack, processor.site())) return;
    judge.fail(Check::Stack, processor.site(),
               text("overflows its stack by ", count(floor - sp, "byte"), ". On ", world.chip.arch.label,
                    ", the firmware leaves this processor ", abi::kRamBytes - processor.ram_floor,
                    " bytes for its stack and statics"));
}

void check_semaphore(const World& world, Judge& judge, Site site, const char* action, const Core& core,
                     uint32_t address) {
    if (address < kSemaphores.start || address >= abi::kArgsBase) return;
    const uint32_t id = (address - kSemaphores.start) / abi::kSemaphoreStride;
    if ((id < kMaxSemaphores && bit(core.declared_semaphores, id)) || !judge.applies(Check::SemaphoreId, site)) return;
    judge.fail(
        Check::SemaphoreId, site,
        text(action, " semaphore ", id, ", which the program does not declare on ", world.name({false, core.number})));
}

bool check_declared(Judge& judge, Site site, const Core& core, uint32_t cb) {
    if (cb < abi::kMaxCbs && core.cbs[cb].pages) return true;
    if (!judge.applies(Check::CbIndex, site)) return false;
    std::string declared;
    for (const uint32_t other : core.declared_cbs) declared += text(declared.empty() ? "" : ", ", other);
    judge.fail(Check::CbIndex, site,
               text("uses CB ", cb, ", which the program does not declare on this core. ",
                    declared.empty() ? "It has no CBs" : "It has " + declared));
    return false;
}

bool check_undeclared_address(Judge& judge, Site site, const Core& core, uint64_t address) {
    const uint64_t cb = (address - abi::kUndeclaredBase) / abi::kUndeclaredStride;
    return cb < abi::kMaxCbs && !check_declared(judge, site, core, cb);
}

}  // namespace xbench::checks
