#include "machine/circular_buffers.h"

#include "machine/loops.h"

namespace xbench {
namespace {

using abi::Trap;

constexpr uint32_t kStreams = 0xFFB4'0000, kStreamBytes = 0x1000;
constexpr uint32_t kComputeUnit = 16;  // of a compute thread's pointers

}  // namespace

std::optional<CountRegister> CountRegister::at(uint32_t address, bool wormhole) {
    const uint32_t cb = (address - kStreams) / kStreamBytes, index = address % kStreamBytes / 4;
    const uint32_t popped = wormhole ? 3 : 8, pushed = wormhole ? 4 : 10;
    if (cb >= abi::kMaxCbs || (index != popped && index != pushed)) return std::nullopt;
    return CountRegister{cb, index == pushed};
}

// A compute thread counts for itself, since its registers change only when its instructions get there.
CbCall cb_call(const Processor& processor, uint32_t cb, uint32_t pages, bool at_back) {
    const abi::CbInterface& own = processor.local.firmware.cb_interface[cb % abi::kMaxCbs];
    const CircularBuffer& buffer = processor.core->cbs[cb % abi::kMaxCbs];
    const PageCount& count = at_back ? buffer.pushed : buffer.popped;
    const uint32_t unit = processor.computes() ? kComputeUnit : 1;
    return {cb,
            pages,
            at_back,
            processor.computes() ? count.total_for(at_back ? own.tiles_received : own.tiles_acked) : count.total(),
            (at_back ? own.fifo_wr_ptr : own.fifo_rd_ptr) * unit,
            own.fifo_page_size * unit,
            own.fifo_limit * unit};
}

uint32_t wanted_count(const Core& core, const CbCall& call) {
    return call.count + call.pages - (call.at_back ? core.cbs[call.cb].pages : 0);
}

bool cb_trap(World& world, Processor& processor, Trap trap) {
    const bool at_back = trap == Trap::kCbReserve || trap == Trap::kCbPush;
    const CbCall call = cb_call(processor, processor.arg(0), processor.arg(1), at_back);
    world.observers.tell(&Observer::calls, processor, trap, call);
    if (call.cb >= abi::kMaxCbs) return true;

    if (trap == Trap::kCbReserve || trap == Trap::kCbWait) {
        const PageCount& other = CountRegister{call.cb, !at_back}.of(*processor.core);
        const Wait wait = at_back ? Wait::kCbSpace : Wait::kCbData;
        // After a pop of pages that are not there, the kernel's own count of them wraps round. It must go by that.
        if (!at_back && !other.has_reached(call.count)) return true;
        processor.now.wanted = wanted_count(*processor.core, call);
        if (!other.has_reached(processor.now.wanted)) {
            world.scheduler.block(processor, wait, call.cb);
            return false;
        }
        world.scheduler.wait_until(processor, other.reaches_at(processor.now.wanted), wait, call.cb);
        if (world.keeps_step && processor.computes() && !world.scheduler.catch_up(processor)) return false;
        world.observers.tell(&Observer::grants, processor, call);
    }
    // A compute thread pushes and pops without a look at the counts.
    if (trap == Trap::kCbReserve || trap == Trap::kCbWait || !processor.computes()) processor.now.settled_cb = call.cb;
    return true;
}

bool load_count(World& world, Processor& processor, CountRegister which, uint32_t& value) {
    Core& core = *processor.core;
    const PageCount& count = which.of(core);
    const bool is_own = count.writer == &processor;
    if (processor.now.settled_cb == which.cb) {
        const bool ends_call = processor.next().polls;
        if (ends_call) processor.now.settled_cb.reset();
    } else if (!is_own) {
        if (!world.scheduler.catch_up(processor) || sleeps_in_loop(world, processor)) return false;
        CbCall call = cb_call(processor, which.cb, 0, !which.pushed);
        const auto shown = static_cast<int32_t>(count.at(processor.time).total - wanted_count(core, call));
        if ((call.pages = std::max(shown, 0))) world.observers.tell(&Observer::grants, processor, call);
    }
    value = (is_own && !processor.computes() ? count.latest() : count.at(processor.time)).stored;
    return true;
}

void store_count(World& world, const tensix::Origin& origin, tensix::Party party, CountRegister which, uint32_t value,
                 Cycle time) {
    Core& core = world.cores[origin.site.core];
    PageCount& count = which.of(core);
    Processor& writer = core.processor_at(origin.site);
    count.store(value, time, world.scheduler.now());
    count.writer = &writer;
    if (party == tensix::Party::kProcessor) writer.now.settled_cb.reset();
    world.observers.tell(&Observer::counts, origin, party, which.cb, which.pushed);

    for (Processor* processor : core.processors) {
        const bool is_served = processor->waits_for(which.pushed ? Wait::kCbData : Wait::kCbSpace) &&
                               processor->now.wait_detail == which.cb && count.has_reached(processor->now.wanted);
        if (is_served || processor->waits_for(Wait::kPolling)) world.scheduler.wake(*processor, count.latest().since);
    }
}

}  // namespace xbench
