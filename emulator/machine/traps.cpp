#include "machine/traps.h"

#include <algorithm>
#include <cstddef>

#include "checks/requests.h"
#include "machine/accesses.h"
#include "machine/circular_buffers.h"
#include "machine/compute_processor.h"
#include "machine/text.h"
#include "races/detector.h"

namespace xbench {
namespace {

using abi::Trap;
using Span = Journal::Span;

// Zones nest, so this many open at once are a leak.
constexpr size_t kMaxOpenZones = 1024;
constexpr size_t kMaxPrintValues = 1024;

void check_arg_index(const World& world, const Processor& processor, const char* noun, uint32_t given) {
    if (processor.arg(0) >= given && applies(world, Check::ArgIndex, processor))
        fail(world, Check::ArgIndex, processor,
             text("reads ", noun, " ", processor.arg(0), ", but it was given ", count(given, noun),
                  ", and they count from 0"));
}

void checked_look_up(const World& world, Processor& processor, Trap trap) {
    if (trap == Trap::kArgAddress) check_arg_index(world, processor, "runtime arg", processor.arg_count);
    if (trap == Trap::kCommonArgAddress) check_arg_index(world, processor, "common arg", processor.common_arg_count);
    if (trap == Trap::kCbAddress) check_declared(world, processor);
    if (trap == Trap::kPageAddress) {
        auto& recent = processor.now.page_addresses;
        std::shift_right(recent.begin(), recent.end(), 1);
        recent[0] = {processor.arg(0), processor.arg(1)};
    }
    processor.x[riscv::kA0] = look_up(processor, trap, processor.arg(0));
}

bool wait_for_semaphore(World& world, Processor& processor, Trap trap) {
    const uint32_t address = processor.arg(0), wanted = processor.arg(1);
    if (address % 4 || !world.memories.contains({}, address, 4))
        throw Fault{{processor.site(), text("waits on a semaphore at ", hex(address), ", which is not a word of L1")}};
    check_semaphore(world, processor, "waits on", *processor.tensix, address);
    if (!world.scheduler.catch_up(processor)) return false;
    if (!wanted_by(trap, wanted).holds(processor.l1->word(address))) {
        if (world.races) world.races->wait_on(processor, address);
        processor.watched.push_back(address);
        world.scheduler.block(processor, Wait::kSemaphore, address);
        return false;
    }
    if (world.races) world.races->end_wait(processor, address, wanted_by(trap, wanted));
    processor.time += world.costs.wait;
    return true;
}

bool barrier(World& world, Processor& processor, bool only_ask) {
    if (!world.scheduler.catch_up(processor) || (only_ask && sleeps_in_loop(world, processor))) return false;
    const uint32_t pending = processor.arg(0), noc = processor.arg(4) & abi::options::kNocMask;
    const bool holds = barrier_holds(processor, &processor.x[riscv::kA0]);
    if (holds && world.races) world.races->barrier(processor, noc, pending, processor.arg(1));
    if (only_ask) {
        processor.x[riscv::kA0] = holds;
    } else if (!holds) {
        world.scheduler.block(processor, pending == abi::pending::kReads ? Wait::kReadBarrier : Wait::kWriteBarrier);
        return false;
    }
    processor.time += world.costs.wait;
    return true;
}

uint64_t wide_arg(const Processor& processor) { return uint64_t{processor.arg(2)} << 32 | processor.arg(1); }

void add_print_value(Processor& processor) {
    if (processor.print_values.size() == kMaxPrintValues) return;
    constexpr auto kText = static_cast<uint32_t>(abi::PrintKind::kText);
    if (processor.arg(0) >= kText)
        processor.print_values.emplace_back(kText, read_text(processor, processor.arg(1)));
    else
        processor.print_values.emplace_back(processor.arg(0), wide_arg(processor));
}

void print(Journal& journal, Processor& processor) {
    if (journal.printed++ < Journal::kMaxPrints && !journal.muted)
        journal.prints.push_back({processor.kernel, processor.tensix->core, read_text(processor, processor.arg(0)),
                                  std::move(processor.print_values)});
    processor.print_values.clear();
}

Span named_span(Journal& journal, const Processor& processor, Span::Kind kind, uint64_t detail) {
    const uint32_t name = journal.intern(read_text(processor, processor.arg(0)));
    return {processor.kernel, processor.tensix->core, kind, name, detail, processor.time, processor.time};
}

// A zone of a compute kernel is three, one on each thread. Their `detail` is the compute::Engine plus one.
void begin_zone(Journal& journal, Processor& processor) {
    const auto times = processor.compute ? processor.compute->thread_times() : std::array<Cycle, 3>{};
    if (!journal.recording || processor.open_zones.size() >= kMaxOpenZones) return;
    Span zone = named_span(journal, processor, Span::Kind::kZone, 0);
    if (!processor.compute) return processor.open_zones.push_back(zone);
    for (const Cycle time : times) {
        ++zone.detail;
        zone.begin = time;
        processor.open_zones.push_back(zone);
    }
}

void end_zone(Journal& journal, Processor& processor) {
    const auto times = processor.compute ? processor.compute->thread_times() : std::array<Cycle, 3>{};
    while (!processor.open_zones.empty()) {
        Span zone = processor.open_zones.back();
        processor.open_zones.pop_back();
        zone.end = zone.detail ? times[zone.detail - 1] : processor.time;
        journal.add(zone);
        if (zone.detail <= 1) return;
    }
}

bool finish(World& world, Processor& processor) {
    if (!world.scheduler.catch_up(processor)) return false;
    check_ports_at_end(world, processor);
    if (world.races) world.races->check_nothing_in_flight(processor);
    while (!processor.open_zones.empty()) end_zone(world.journal, processor);
    if (processor.compute) processor.compute->finish();
    processor.now.state = Processor::State::kFinished;
    return true;
}

}  // namespace

uint32_t look_up(const Processor& processor, Trap trap, uint32_t a0) {
    switch (trap) {
        case Trap::kArgAddress:
            return processor.local.context.args + 4 * a0;
        case Trap::kCommonArgAddress:
            return processor.local.context.common_args + 4 * a0;
        case Trap::kCbAddress:
            return abi::kContextBase + offsetof(abi::Context, cbs) + a0 % abi::kMaxCbs * sizeof(abi::CbInterface);
        case Trap::kSemaphoreAddress:
            return abi::kSemaphoreBase + abi::kSemaphoreStride * a0;
        default:
            return a0;
    }
}

bool trap(World& world, Transfers& transfers, Processor& processor) {
    const auto trap = static_cast<Trap>(processor.next().imm);
    Journal& journal = world.journal;
    switch (trap) {
        case Trap::kExit:
            return finish(world, processor);
        case Trap::kArgAddress:
        case Trap::kCommonArgAddress:
        case Trap::kCbAddress:
        case Trap::kSemaphoreAddress:
        case Trap::kPageAddress:
            checked_look_up(world, processor, trap);
            return true;
        case Trap::kCbReserve:
        case Trap::kCbPush:
        case Trap::kCbWait:
        case Trap::kCbPop:
            processor.now.polls = 0;
            [[fallthrough]];
        case Trap::kCbCanReserve:
        case Trap::kCbCanWait:
            return cb_trap(world, processor, trap);
        case Trap::kSemaphoreWait:
        case Trap::kSemaphoreWaitMin:
            processor.now.polls = 0;
            return wait_for_semaphore(world, processor, trap);
        case Trap::kRead:
        case Trap::kWrite:
        case Trap::kAtomicAdd:
        case Trap::kInlineWrite:
            processor.now.polls = 0;
            transfers.start(processor, trap);
            return true;
        case Trap::kSetState:
            decode_request(trap, &processor.x[riscv::kA0], command_buffer(processor.now.ports, processor.arg(4)), {});
            processor.time += world.costs.set_state;
            return true;
        case Trap::kSetTrid:
            command_buffer(processor.now.ports, processor.arg(4)).trid = processor.arg(0) % kTrids;
            command_buffer(processor.now.ports, processor.arg(4)).trid_set_at = processor.site();
            ++processor.time;
            return true;
        case Trap::kBarrier:
        case Trap::kBarrierDone:
            return barrier(world, processor, trap == Trap::kBarrierDone);
        case Trap::kAssertFailed:
            if (!applies(world, Check::Assert, processor)) return true;
            fail(world, Check::Assert, processor, text("fails ASSERT(", read_text(processor, processor.arg(0)), ")"));
            return true;
        case Trap::kPrintValue:
            add_print_value(processor);
            return true;
        case Trap::kPrint:
            if (!world.scheduler.catch_up(processor)) return false;  // the log is in order of modelled time
            print(journal, processor);
            return true;
        case Trap::kZoneBegin:
            begin_zone(journal, processor);
            return true;
        case Trap::kZoneEnd:
            end_zone(journal, processor);
            return true;
        case Trap::kMark:
            if (journal.recording) journal.add(named_span(journal, processor, Span::Kind::kMark, wide_arg(processor)));
            return true;
        case Trap::kDelay:
            processor.time += processor.arg(0);
            return true;
        default:
            if (trap < Trap::kFirstCompute || trap > Trap::kLastCompute)
                throw Fault{{processor.site(), text("runs trap ", processor.next().imm, ", which does not exist")}};
            if (!processor.compute)
                throw Fault{
                    {processor.site(), "calls the compute API from a data-movement kernel. Give it `config: compute`"}};
            processor.compute->execute(processor.next().imm);
            return true;
    }
}

}  // namespace xbench
