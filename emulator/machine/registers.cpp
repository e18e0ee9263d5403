#include "machine/registers.h"

#include "base/text.h"
#include "machine/circular_buffers.h"

namespace xbench {
namespace {

constexpr uint32_t kDebugSwitches = 0xFFB1'2068;
constexpr Range kLoop{0xFFB8'0000, 0xFFB8'0024}, kGeneralRegisters{0xFFE0'0000, 0xFFE0'0100};
constexpr uint32_t kUntilIdle = 0xFFE8'0004, kUntilLoopsEnd = 0xFFE8'0008;
constexpr Range kTensixSemaphores{0xFFE8'0020, 0xFFE8'0040};
constexpr Range kMailboxes{0xFFEC'0000, 0xFFEC'4000}, kConfig{0xFFEF'0000, 0xFFF0'0000};

uint32_t word_in(Range range, uint32_t address) { return (address - range.start) / 4; }

tensix::Coprocessor& coprocessor_of(const Processor& processor) {
    if (!processor.computes()) throw Unsupported("using the Tensix from a data-movement kernel");
    return *processor.core->coprocessor;
}

uint32_t read_clock(Processor& processor, uint32_t address) {
    const uint64_t clock = processor.core->clock_epoch + processor.time;
    if (address == kClockHighLatched) return processor.now.latched_clock;
    if (address == kClockHigh) return clock >> 32;
    processor.now.latched_clock = clock >> 32;
    return static_cast<uint32_t>(clock);
}

// The address names the other end. BRISC is 0, and the compute threads follow.
uint8_t mailbox_number(const Processor& processor, uint32_t address, bool sends) {
    if (processor.kind == abi::Processor::kNcrisc) throw Mistake("uses a mailbox, and NCRISC has none");
    const uint32_t own = processor.computes() ? 1 + processor.thread : 0, other = bits(address, 12, 2);
    return sends ? 4 * own + other : 4 * other + own;
}

// Seats a coprocessor in a core.
struct Seat final : tensix::Host {
    Seat(World& world, Core& core)
        : world(world),
          core(core),
          coprocessor(world.wormhole, world.chip.arch.l1_bytes, *core.backlog, world.compute_costs, world.no_costs,
                      *this, world.compute_observers, world.journal.recording) {}

    void store_register(const tensix::Origin& origin, uint32_t address, uint32_t value, Cycle time) override {
        const auto count = CountRegister::at(address, world.wormhole);
        if (!count) refuse_register("STOREREG to", address);
        store_count(world, origin, tensix::Party::kThread, *count, value, time);
    }

    void l1_changed(Range range, Cycle time) override { world.scheduler.l1_changed(core, range, time); }

    Range garbled(const tensix::Origin& origin, Range range) const override {
        return world.garbled.part_of(Strays::unpacking(core.number, origin.ticket, range));
    }

    void wake(uint32_t thread) override {
        if (core.threads[thread]->waits_for(Wait::kCompute)) world.scheduler.wake(*core.threads[thread], 0);
    }

    World& world;
    Core& core;
    tensix::Coprocessor coprocessor;
};

}  // namespace

void refuse_register(const char* verb, uint32_t address) {
    throw Unsupported(text(verb, " the hardware register at ", hex(address)));
}

std::shared_ptr<tensix::Coprocessor> make_coprocessor(World& world, Core& core) {
    if (!core.backlog) core.backlog = std::make_unique<tensix::Backlog>(*core.l1, world.crew);
    core.backlog->begin();
    const auto seat = std::make_shared<Seat>(world, core);
    return {seat, &seat->coprocessor};
}

bool wait_for_coprocessor(World& world, Processor& processor, tensix::Coprocessor::Time time) {
    if (time == tensix::Coprocessor::kNotYet) return world.scheduler.block(processor, Wait::kCompute), false;
    world.scheduler.wait_until(processor, time, Wait::kCompute);
    return true;
}

bool Registers::push(riscv::Hart& hart, uint32_t word) {
    auto& processor = static_cast<Processor&>(hart);
    world_.hand_in_trail(*processor.core);
    const bool follows_at_once =
        hart.next().op == riscv::Op::Push && hart.pc && (&hart.next())[-1].op == riscv::Op::Push;
    return with_site([&] { return processor.site(); },
                     [&] {
                         return wait_for_coprocessor(
                             world_, processor,
                             coprocessor_of(processor).push(processor.caller(), word, follows_at_once));
                     });
}

bool Registers::step(riscv::Hart& hart, uint32_t end) {
    auto& processor = static_cast<Processor&>(hart);
    return with_site([&] { return processor.site(); },
                     [&] {
                         return wait_for_coprocessor(world_, processor,
                                                     coprocessor_of(processor).step(processor.caller(), hart, end));
                     });
}

bool Registers::load(riscv::Hart& hart, uint32_t address, uint32_t& value) {
    auto& processor = static_cast<Processor&>(hart);
    world_.hand_in_trail(*processor.core);
    if (!with_site([&] { return processor.site(); }, [&] { return load_word(processor, address, value); }))
        return false;
    // The instruction's stall is that of a load from L1.
    const int latency = Niu::kAddresses.contains(address)   ? world_.costs.noc_load
                        : address < kGeneralRegisters.start ? world_.costs.register_load
                                                            : world_.costs.compute_result;
    processor.time += std::max(processor.next().stall + latency - hart.image->timing.l1_load, 0);
    return true;
}

bool Registers::store(riscv::Hart& hart, uint32_t address, uint32_t value) {
    if (address == abi::kPushAddress) return push(hart, value);
    auto& processor = static_cast<Processor&>(hart);
    world_.hand_in_trail(*processor.core);
    return with_site([&] { return processor.site(); }, [&] { return store_word(processor, address, value); });
}

bool Registers::load_word(Processor& processor, uint32_t address, uint32_t& value) {
    if (Niu::kAddresses.contains(address)) return load_from_niu(processor, address, value);
    if (const auto count = CountRegister::at(address, world_.wormhole))
        return load_count(world_, processor, *count, value);
    if (is_clock(address)) return value = read_clock(processor, address), true;
    if (kMailboxes.contains(address)) return load_mail(processor, address, value);
    if (!processor.computes()) refuse_register("loading", address);
    return load_from_coprocessor(processor, address, value);
}

bool Registers::store_word(Processor& processor, uint32_t address, uint32_t value) {
    if (Niu::kAddresses.contains(address))
        store_to_niu(processor, address, value);
    else if (const auto count = CountRegister::at(address, world_.wormhole))
        store_count(world_, {processor.site(), 0}, tensix::Party::kProcessor, *count, value, processor.time + 1);
    else if (kMailboxes.contains(address))
        store_mail(processor, address, value);
    else if (!processor.computes() || !store_to_coprocessor(processor, address, value))
        refuse_register("storing to", address);
    return true;
}

bool Registers::load_from_coprocessor(Processor& processor, uint32_t address, uint32_t& value) {
    tensix::Coprocessor& coprocessor = *processor.core->coprocessor;
    const auto caller = processor.caller();
    if (kTensixSemaphores.contains(address)) return load_semaphore(processor, address, value);
    value = address == kDebugSwitches ? coprocessor.debug_switches() : 0;
    if (address == kDebugSwitches) return true;
    if (address == kUntilIdle) return wait_for_coprocessor(world_, processor, coprocessor.wait_until_idle(caller));
    if (address == kUntilLoopsEnd) return wait_for_coprocessor(world_, processor, coprocessor.wait_for_loops(caller));

    if (!kConfig.contains(address) && !kGeneralRegisters.contains(address)) refuse_register("loading", address);
    const auto loaded = kConfig.contains(address)
                            ? coprocessor.load_config(caller, word_in(kConfig, address))
                            : coprocessor.load_register(caller, word_in(kGeneralRegisters, address));
    if (!loaded) return wait_for_coprocessor(world_, processor, tensix::Coprocessor::kNotYet);
    value = *loaded;
    return true;
}

// False if it has no such register.
bool Registers::store_to_coprocessor(Processor& processor, uint32_t address, uint32_t value) {
    tensix::Coprocessor& coprocessor = *processor.core->coprocessor;
    const auto caller = processor.caller();
    if (kConfig.contains(address)) {
        coprocessor.store_config(caller, word_in(kConfig, address), value);
    } else if (kTensixSemaphores.contains(address)) {
        coprocessor.change_semaphore(caller, word_in(kTensixSemaphores, address), !bit(value, 0));
    } else if (kGeneralRegisters.contains(address)) {
        coprocessor.store_register(caller, word_in(kGeneralRegisters, address), value);
    } else if (kLoop.contains(address)) {
        coprocessor.store_loop(caller, word_in(kLoop, address), value);
        if (address + 4 == kLoop.end) world_.observers.tell(&Observer::sets_loop, processor);
    } else if (address == kDebugSwitches) {
        coprocessor.store_debug_switches(caller, value);
    } else {
        return address == kUntilIdle || address == kUntilLoopsEnd;
    }
    return true;
}

// A loop that polls is taken straight to the change that ends it.
bool Registers::load_semaphore(Processor& processor, uint32_t address, uint32_t& value) {
    tensix::Coprocessor& coprocessor = *processor.core->coprocessor;
    const uint32_t index = word_in(kTensixSemaphores, address);
    const tensix::Semaphore& semaphore = coprocessor.semaphore(index);
    std::optional<Cycle> time = processor.time;
    while (time && riscv::foresee(processor, address, value = semaphore.value_at(*time)).goes_round)
        time = semaphore.next_change(*time);
    if (time)
        coprocessor.look_at_semaphore({processor.site(), *time, processor.is_free()}, index);
    else
        coprocessor.watch(processor.thread);
    return wait_for_coprocessor(world_, processor, time.value_or(tensix::Coprocessor::kNotYet));
}

bool Registers::load_mail(Processor& processor, uint32_t address, uint32_t& value) {
    const uint8_t number = mailbox_number(processor, address, false);
    Mailbox& mailbox = processor.core->mailboxes[number];
    if (bit(address, 2)) {
        if (!world_.scheduler.catch_up(processor)) return false;
        value = !mailbox.letters.empty() && mailbox.letters.front().arrives <= processor.time;
        return true;
    }
    if (mailbox.letters.empty()) {
        world_.scheduler.block(processor, Wait::kCompute, address);
        return false;
    }
    const Mailbox::Letter letter = mailbox.letters.front();
    mailbox.letters.pop_front();
    world_.observers.tell(&Observer::mails, processor, {tensix::Signal::kMail, number, ++mailbox.taken}, false);
    world_.scheduler.wait_until(processor, letter.arrives, Wait::kCompute, address);
    value = letter.word;
    return true;
}

// A card holds four of a sender's words, and then makes it wait. That orders nothing, so here it never waits.
void Registers::store_mail(Processor& processor, uint32_t address, uint32_t value) {
    constexpr size_t kMostLetters = 1 << 20;
    const uint8_t number = mailbox_number(processor, address, true);
    Mailbox& mailbox = processor.core->mailboxes[number];
    if (mailbox.letters.size() == kMostLetters) throw Mistake("goes on and on writing to a mailbox that nothing reads");
    mailbox.letters.push_back({value, processor.time + world_.compute_costs.mailbox});
    const uint32_t sent = mailbox.taken + mailbox.letters.size();
    world_.observers.tell(&Observer::mails, processor, {tensix::Signal::kMail, number, sent}, true);
    for (Processor* other : processor.core->processors)
        if (other->waits_for(Wait::kCompute) && other->now.wait_detail) world_.scheduler.wake(*other, 0);
}

}  // namespace xbench
