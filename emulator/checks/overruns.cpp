#include "checks/overruns.h"

#include "base/text.h"

namespace xbench {

void check_overrun(World& world, Processor& processor, Site site, Range range) {
    Range& fill = processor.now.fill;
    fill = {fill.end == range.start ? fill.start : range.start, range.end};
    Core& core = *processor.core;
    for (const uint32_t next : core.declared_cbs) {
        CircularBuffer& entered = core.cbs[next];
        if (entered.backed_by_tensor || entered.range.start <= fill.start || !range.contains(entered.range.start))
            continue;
        const auto left = core.cb_at(fill.start);
        if (!left || core.cbs[*left].range.end > entered.range.start) continue;
        bool named = false, reserved = false;
        for (const uint32_t alias : core.declared_cbs) {
            if (!tensix.cbs[alias].range.contains(entered.range.start)) continue;
            named |= processor.now.named_cbs[alias];
            reserved |= core.cbs[alias].reserved > 0;
        }
        if (reserved || (named && !tensix.cbs[*left].reserved) || !applies(world, Check::CbBounds, site)) continue;
        const Fault fault{{site, text("goes on past the end of CB ", *left, ", which has ",
                                      count(core.cbs[*left].range.size(), "byte"), ", and fills ",
                                      count(range.end - entered.range.start, "byte"), " of CB ", next,
                                      ". Take the size from the CB's pages")},
                          Check::CbBounds};
        if (!named) fail(world, fault);
        // A CB that is only scratch may well be filled straight after its neighbour. A reserve will show that it is
        // not.
        entered.fault_if_reserved = fault;
    }
}

}  // namespace xbench
