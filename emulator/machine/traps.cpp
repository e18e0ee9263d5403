#include "machine/traps.h"

#include "base/text.h"
#include "machine/accesses.h"
#include "machine/circular_buffers.h"
#include "machine/registers.h"

namespace xbench {
namespace {

using abi::Trap;
using Span = Journal::Span;

// Zones nest, so this many open at once are a leak.
constexpr size_t kMaxOpenZones = 1024;
constexpr size_t kMaxPrintValues = 1024;
constexpr uint32_t kTrapWords = 2;  // by which the machine moves the pc on

bool wait_for_semaphore(World& world, Processor& processor, Trap trap) {
    const uint32_t address = processor.arg(0);
    const riscv::Wanted wanted = wanted_by(trap, processor.arg(1));
    if (address % 4 || !world.memories.contains({}, address, 4))
        throw Mistake(text("waits on a semaphore at ", hex(address), ", which is not a word of L1"));
    if (!wanted.holds(processor.l1->word(address))) {
        processor.watched.push_back(address);
        world.scheduler.block(processor, Wait::kSemaphore, address);
        return false;
    }
    world.observers.tell(&Observer::ends_wait, processor, address, wanted);
    processor.now.settled_word = address;
    return true;
}

void add_print_value(Processor& processor, uint32_t kind) {
    constexpr auto kText = static_cast<uint32_t>(abi::PrintKind::kText);
    if (kind > kText) throw Mistake("runs a trap that does not exist");
    if (processor.print_values.size() == kMaxPrintValues) return;
    if (kind == kText)
        processor.print_values.emplace_back(kText, read_text(processor, processor.arg(0)));
    else
        processor.print_values.emplace_back(kind, uint64_t{processor.arg(1)} << 32 | processor.arg(0));
}

void print(Journal& journal, Processor& processor) {
    if (journal.printed++ < Journal::kMaxPrints && !journal.muted)
        journal.prints.push_back(
            {processor.site(), read_text(processor, processor.arg(0)), std::move(processor.print_values)});
    processor.print_values.clear();
}

Span named_span(Journal& journal, const Processor& processor, Span::Kind kind, uint64_t detail) {
    const uint32_t name = journal.intern(read_text(processor, processor.arg(0)));
    return {processor.site(), kind, name, detail, processor.time, processor.time};
}

void mark(Journal& journal, Processor& processor) {
    const auto values = std::exchange(processor.print_values, {});
    const uint64_t* value = values.empty() ? nullptr : std::get_if<uint64_t>(&values.back().second);
    if (journal.recording) journal.add(named_span(journal, processor, Span::Kind::kMark, value ? *value : 0));
}

void begin_zone(World& world, Processor& processor) {
    if (world.free.zone && (processor.is_free() || read_text(processor, processor.arg(0)) == *world.free.zone))
        ++processor.now.free_depth;
    if (world.journal.recording && processor.open_zones.size() < kMaxOpenZones)
        processor.open_zones.push_back(named_span(world.journal, processor, Span::Kind::kZone, 0));
}

void end_zone(Journal& journal, Processor& processor) {
    if (processor.open_zones.empty()) return;
    processor.open_zones.back().end = processor.time;
    journal.add(processor.open_zones.back());
    processor.open_zones.pop_back();
}

// With no bus, each access to a register is a step of its own, whose time the machine gives back.
void step_aside(Processor& processor) {
    if (!processor.now.asides++) {
        processor.now.executed_before_aside = processor.executed;
        processor.now.bus_before_aside = std::exchange(processor.bus, nullptr);
        processor.cache.is_bypassed = true;
    }
    processor.pc = processor.image->index_of(processor.next().imm) - kTrapWords;
}

void step_back(Processor& processor) {
    if (!processor.now.asides || --processor.now.asides) return;
    processor.bus = processor.now.bus_before_aside;
    processor.cache.is_bypassed = false;
}

// The firmware waits for a compute thread's instructions.
bool finish(World& world, Processor& processor) {
    while (!processor.open_zones.empty()) end_zone(world.journal, processor);
    if (processor.computes()) {
        if (!wait_for_coprocessor(world, processor, processor.core->coprocessor->wait_until_idle(processor.caller())))
            return false;
    } else if (!world.scheduler.catch_up(processor)) {
        return false;
    }
    world.observers.tell(&Observer::ends, processor);
    processor.now.state = Processor::State::kFinished;
    return true;
}

}  // namespace

bool trap(World& world, Processor& processor) {
    const Trap trap = processor.next().trap;
    Journal& journal = world.journal;
    // The log is in order of modelled time.
    const bool is_shared = trap == Trap::kSemaphoreWait || trap == Trap::kSemaphoreWaitMin || trap == Trap::kPrint;
    if (is_shared && !world.scheduler.catch_up(processor)) return false;
    world.observers.tell(&Observer::traps, processor, trap);

    switch (trap) {
        case Trap::kExit:
            return finish(world, processor);
        case Trap::kCbReserve:
        case Trap::kCbWait:
        case Trap::kCbPush:
        case Trap::kCbPop:
        case Trap::kSemaphoreWait:
        case Trap::kSemaphoreWaitMin:
            processor.now.polls = 0;
            if (!(is_shared ? wait_for_semaphore(world, processor, trap) : cb_trap(world, processor, trap)))
                return false;
            world.delay(processor);
            break;
        case Trap::kVectorCall:
        case Trap::kVectorCallEnd:
            if (processor.computes()) processor.core->coprocessor->bracket(processor.caller());
            break;
        case Trap::kPageAddress:
            processor.x[processor.next().rd] = processor.arg(0);
            break;
        case Trap::kStepAside:
            step_aside(processor);
            break;
        case Trap::kStepBack:
            step_back(processor);
            break;
        case Trap::kPrint:
            print(journal, processor);
            break;
        case Trap::kZoneBegin:
            begin_zone(world, processor);
            break;
        case Trap::kZoneEnd:
            if (world.free.zone && processor.is_free()) --processor.now.free_depth;
            end_zone(journal, processor);
            break;
        case Trap::kMark:
            mark(journal, processor);
            break;
        default:
            if (trap >= Trap::kPrintValue)
                add_print_value(processor, static_cast<uint32_t>(trap) - static_cast<uint32_t>(Trap::kPrintValue));
    }
    return true;
}

}  // namespace xbench
