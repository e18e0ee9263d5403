// A fill that goes on, in steps, from the end of one CB into the next.
#include "base/text.h"
#include "checks/buffers.h"

namespace xbench::checks {
namespace {

// The CBs whose pointers the code can load. It is every CB if the code works an index out as it runs.
std::bitset<abi::kMaxCbs> cbs_named_in(const riscv::Image& image) {
    constexpr uint32_t kFirst = abi::kFirmwareBase + offsetof(abi::Firmware, cb_interface);
    constexpr Range kInterfaces{kFirst, kFirst + sizeof abi::Firmware::cb_interface};
    std::bitset<abi::kMaxCbs> named;
    riscv::Registers constants{};  // as the instructions before leave them, or else zero
    for (const riscv::Instruction& each : image.instructions) {
        const uint32_t base = constants[each.rs1], address = base + each.imm;
        if (each.is_load() && kInterfaces.contains(address)) named.set((address - kFirst) / sizeof(abi::CbInterface));
        if (each.op == riscv::Op::Add && (kInterfaces.contains(base) || kInterfaces.contains(constants[each.rs2])))
            return named.set();
        constants[each.rd] = each.op == riscv::Op::AddI && (base || !each.rs1) ? address : 0;
    }
    return named;
}

}  // namespace

void Buffers::fill(const Processor& processor, Site site, Range range) {
    Range& fill = filler(processor).fill;
    fill = {fill.end == range.start ? fill.start : range.start, range.end};
    for (const uint32_t cb : core_.declared_cbs) {
        const uint32_t start = core_.cbs[cb].range.start;
        if (start > fill.start && range.contains(start) && !core_.cbs[cb].backed_by_tensor)
            check_entry(processor, site, range, cb);
    }
}

void Buffers::check_entry(const Processor& processor, Site site, Range range, uint32_t entered) {
    const uint32_t start = core_.cbs[entered].range.start;
    const auto left = core_.cb_at(filler(processor).fill.start);
    if (!left || core_.cbs[*left].range.end > start) return;
    std::bitset<abi::kMaxCbs> aliases;
    for (const uint32_t cb : core_.declared_cbs) {
        aliases[cb] = core_.cbs[cb].range.contains(start);
        if (aliases[cb] && is_reserved(cb)) return;
    }
    auto& named = filler(processor).named;
    if ((named & aliases).none()) named |= cbs_named_in(*processor.image);
    const bool is_named = (named & aliases).any();
    if ((is_named && !is_reserved(*left)) || !judge_.applies(Check::CbBounds, site)) return;

    const Violation overrun{
        {site, text("goes on past the end of CB ", *left, ", which has ", count(core_.cbs[*left].range.size(), "byte"),
                    ", and fills ", count(range.end - start, "byte"), " of CB ", entered,
                    "\nTake the size from the CB's pages")},
        Check::CbBounds};
    // A CB that is only scratch may well be filled straight after its neighbour. A reserve will show that it is not.
    if (is_named)
        if_reserved_.insert_or_assign(entered, overrun);
    else
        judge_.fail(overrun);
}

}  // namespace xbench::checks
