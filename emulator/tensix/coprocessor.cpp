#include "tensix/coprocessor.h"

#include "base/text.h"
#include "tensix/scalar.h"

namespace xbench::tensix {
namespace {

constexpr uint32_t kNarrowIsTopHalf = 1 << 11;  // among the debug switches

}  // namespace

Coprocessor::Coprocessor(bool wormhole, uint32_t l1_bytes, Backlog& backlog, const Costs& costs, const Costs& no_costs,
                         Host& host, const Observers<Observer>& observers, bool recording)
    : costs_(costs), no_costs_(no_costs), state_(wormhole, l1_bytes, backlog, costs, host, observers, recording) {}

Coprocessor::Time Coprocessor::room(Queue& queue, Cycle now) {
    if (queue.pushes - queue.passed < kQueueLength)
        return std::max(now, queue.passed_at[(queue.pushes - kQueueLength) % kKept]);
    queue.is_watched = true;
    return kNotYet;
}

Coprocessor::Time Coprocessor::push(const Caller& caller, uint32_t word, bool follows_at_once) {
    Queue& queue = queues_[caller.site.thread];
    const Time now = room(queue, caller.now);
    if (now == kNotYet) return now;
    const bool loops = opcode_of(word) == Opcode::MOP, is_next = queue.waiting.empty();
    const Entry::Kind kinds[] = {Entry::kInstruction, Entry::kRecorded,
                                 loops ? Entry::kReplayedByLoop : Entry::kReplayed};
    queue.causes.push({{caller.site, queue.pushes++}, now, costs_for(caller)});
    queue.expanders.expand(word, [&](const Expanded& each) {
        queue.waiting.push({kinds[each.source], follows_at_once, each.slot, each.word, each.of_sfpi});
        follows_at_once |= each.source != Expanded::kRecorded;
    });
    queue.waiting.push({loops ? Entry::kEndOfLoop : Entry::kEndOfPush, false, 0, 0, nullptr});
    queue.loops += loops;
    with_site([&] { return in_hand_; },
              [&] {
                  if (is_next) drain(queue);
                  settle();
              });
    return now;
}

// A step gives the processor a result, so it cannot wait in the queue.
Coprocessor::Time Coprocessor::step(const Caller& caller, riscv::Hart& hart, uint32_t end) {
    Queue& queue = queues_[caller.site.thread];
    if (!is_drained(queue)) return kNotYet;
    Thread& thread = state_.threads[caller.site.thread];
    vector::Unit& unit = vector_unit();
    vector::Sfpi& sfpi = unit.take_up(thread, caller.site.thread, queue.expanders.replay);
    const riscv::Instruction* instructions = hart.image->instructions.data();
    const riscv::Step* steps = hart.image->vector_steps.data();
    thread.origin.site = caller.site;
    state_.costs = costs_for(caller);
    for (Cycle now = caller.now;; hart.pc += 2) {
        now = room(queue, now);
        thread.origin.site.pc = riscv::Image::address_of(hart.pc);
        thread.origin.site.ra = hart.x[riscv::kRa];
        thread.origin.ticket = queue.pushes;
        pass_gate(thread, Unit::kVector, now);
        const Cycle begin = thread.now;
        unit.run(thread, sfpi, steps[instructions[hart.pc].imm], hart);
        // On the chip each cycle's instruction has a place in the queue.
        uint64_t passed = queue.passed;
        for (Cycle cycle = begin, last = thread.now; cycle < last; ++cycle) queue.passed_at[passed++ % kKept] = cycle;
        queue.pushes = queue.passed = passed;
        if (hart.pc + 2 >= end || instructions[hart.pc + 2].op != riscv::Op::Vector) return now;
    }
}

void Coprocessor::store(const Caller& caller, Entry::Kind kind, uint32_t index, uint32_t value) {
    Queue& queue = queues_[caller.site.thread];
    const bool is_next = queue.waiting.empty();
    queue.causes.push({origin_of(caller), caller.now, costs_for(caller)});
    queue.waiting.push({kind, false, static_cast<uint16_t>(index), value, nullptr});
    if (is_next) with_site([&] { return in_hand_; }, [&] { drain(queue); });
}

void Coprocessor::store_config(const Caller& caller, uint32_t index, uint32_t value) {
    if (index >= 2 * state_.fields.words) throw Unsupported("a store beyond the two states of the configuration");
    store(caller, Entry::kConfig, index, value);
}

void Coprocessor::store_register(const Caller& caller, uint32_t index, uint32_t value) {
    store(caller, Entry::kRegister, index, value);
}

void Coprocessor::store_debug_switches(const Caller& caller, uint32_t value) {
    if (value & ~kNarrowIsTopHalf) throw Unsupported("the value " + hex(value) + " in DBG_FEATURE_DISABLE");
    store(caller, Entry::kDebugSwitches, 0, debug_switches_ = value);
}

void Coprocessor::store_loop(const Caller& caller, uint32_t index, uint32_t value) {
    queues_[caller.site.thread].expanders.loop[index] = value;
}

std::optional<uint32_t> Coprocessor::load_config(const Caller& caller, uint32_t index) {
    const uint32_t words = state_.fields.words;
    if (index >= 2 * words) throw Unsupported("a load beyond the two states of the configuration");
    if (!is_drained(queues_[caller.site.thread])) return std::nullopt;
    return state_.config[index / words][index % words];
}

std::optional<uint32_t> Coprocessor::load_register(const Caller& caller, uint32_t index) {
    if (!is_drained(queues_[caller.site.thread])) return std::nullopt;
    return state_.threads[caller.site.thread].registers[index];
}

Coprocessor::Time Coprocessor::wait_until_idle(const Caller& caller) {
    if (!is_drained(queues_[caller.site.thread])) return kNotYet;
    Thread& thread = state_.threads[caller.site.thread];
    state_.costs = costs_for(caller);
    if (vector_) vector_->finish(thread);
    for (const Party party : {Party::kThread, Party::kUnpackers, Party::kMath, Party::kPackers}) {
        const bool was_used = party == Party::kUnpackers ? thread.unpacked[0] || thread.unpacked[1]
                              : party == Party::kPackers ? thread.packed
                              : party == Party::kMath    ? thread.calculated || thread.vectors_done
                                                         : true;
        if (was_used) state_.observers.tell(&Observer::joins, origin_of(caller), Party::kProcessor, party);
    }
    return std::max(caller.now, thread.idle_at()) + state_.costs->sync;
}

Coprocessor::Time Coprocessor::wait_for_loops(const Caller& caller) {
    Queue& queue = queues_[caller.site.thread];
    if (!queue.loops) return std::max(caller.now, queue.loops_done) + costs_for(caller)->sync;
    queue.is_watched = true;
    return kNotYet;
}

void Coprocessor::change_semaphore(const Caller& caller, uint32_t index, bool posts) {
    sync_.change(origin_of(caller), Party::kProcessor, index, posts, caller.now + costs_for(caller)->semaphore);
    with_site([&] { return in_hand_; }, [&] { settle(); });
}

std::optional<Coprocessor::Stuck> Coprocessor::stuck(uint32_t thread) const {
    const Queue& queue = queues_[thread];
    if (queue.waiting.empty()) return std::nullopt;
    return Stuck{queue.causes.front().origin.site, queue.waiting.front().word};
}

bool Coprocessor::is_drained(Queue& queue) {
    queue.is_watched |= !queue.waiting.empty();
    return queue.waiting.empty();
}

void Coprocessor::settle() {
    if (!state_.has_moved) return;
    while (std::exchange(state_.has_moved, false))
        for (Queue& queue : queues_)
            if (!queue.waiting.empty()) drain(queue);
    for (uint32_t thread = 0; thread < kThreads; ++thread)
        if (std::exchange(queues_[thread].is_watched, false)) state_.host.wake(thread);
}

void Coprocessor::drain(Queue& queue) {
    Thread& thread = state_.threads[&queue - queues_.data()];
    for (; !queue.causes.empty(); queue.causes.pop(), queue.waiting.pop()) {
        const auto& [origin, pushed_at, costs] = queue.causes.front();
        state_.costs = costs;
        in_hand_ = origin.site;
        if (queue.waiting.front().kind <= Entry::kRecorded) thread.origin = origin;
        for (const Entry* entry; (entry = &queue.waiting.front())->kind <= Entry::kRecorded; queue.waiting.pop()) {
            if (entry->kind == Entry::kRecorded) {
                state_.set_piece(thread, vector::kFirstReplaySlot + entry->index, entry->word);
                continue;
            }
            if (entry->kind != Entry::kInstruction) read_slot(thread, *entry);
            if (!execute(thread, *entry, pushed_at)) return;
        }
        conclude(queue, thread, queue.waiting.front(), origin);
    }
    queue.causes.rewind();
    queue.waiting.rewind();
}

void Coprocessor::conclude(Queue& queue, Thread& thread, const Entry& entry, const Origin& origin) {
    switch (entry.kind) {
        case Entry::kBracket:
            pass_bracket(thread, origin);
            break;
        case Entry::kEndOfLoop:
            --queue.loops;
            queue.loops_done = thread.now;
            thread.now += state_.costs->instruction;  // the expander's pause after a MOP
            thread.told_tiles = 0;
            [[fallthrough]];
        case Entry::kEndOfPush:
            packers_.tell();
            queue.passed_at[queue.passed++ % kKept] = thread.now;
            break;
        case Entry::kConfig:
            write_config(state_, entry.index, entry.word);
            break;
        case Entry::kRegister:
            thread.registers[entry.index] = entry.word;
            break;
        default:
            state_.narrow_is_top_half = entry.word & kNarrowIsTopHalf;
            state_.backlog.add(0, [is = state_.narrow_is_top_half](Contents& it) { it.dst.narrow_is_top_half = is; });
    }
}

void Coprocessor::read_slot(Thread& thread, const Entry& entry) {
    state_.read_piece(
        thread, {uint32_t{vector::kFirstReplaySlot} + entry.index, entry.word, entry.kind == Entry::kReplayedByLoop});
    if (entry.word) return;
    throw Mistake(text("replays slot ", entry.index, " of the replay buffer, which nothing has recorded. ",
                       "Has the function's init been called?"));
}

void Coprocessor::pass_bracket(Thread& thread, const Origin& origin) {
    thread.told = {.first_row = thread.rows.dst.value};
    state_.observers.tell(&Observer::passes, origin, vector_ ? vector_->bracket() : vector::Bracket{});
}

void Coprocessor::pass_gate(Thread& thread, Unit unit, Cycle pushed_at) const {
    thread.wait_until(pushed_at + state_.costs->push);
    if (!(thread.block_mask & blocked_by(unit))) return;
    thread.wait_until(thread.blocked_until);
    thread.is_wait_idle = false;
}

bool Coprocessor::execute(Thread& thread, const Entry& entry, Cycle pushed_at) {
    const uint32_t word = entry.word;
    const Unit unit = kUnits[word >> 24];
    pass_gate(thread, unit, pushed_at);
    if (unit == Unit::kVector) {
        vector_unit().issue(thread, word, entry.of_sfpi, entry.follows_at_once);
        return true;
    }
    const bool is_fence = unit == Unit::kSync || unit == Unit::kWait;
    if (vector_) is_fence ? vector_->finish(thread) : vector_->pass_other(thread);
    if (is_fence || opcode_of(word) == Opcode::STOREREG) packers_.tell();

    switch (unit) {
        case Unit::kNone:
            break;
        case Unit::kCounters:
            set_counters(thread, word);
            break;
        case Unit::kSync:
        case Unit::kWait:
            if (!sync_.execute(thread, word)) return false;
            break;
        case Unit::kPacker:
            packers_.execute(thread, word);
            break;
        case Unit::kUnpackers:
            if (!unpackers_.execute(thread, word)) return false;
            break;
        case Unit::kScalar:
            execute_scalar(state_, thread, word);
            break;
        case Unit::kMatrix:
            if (!matrix_.execute(thread, word)) return false;
            break;
        case Unit::kConfig:
            execute_config(state_, thread, word);
            break;
        default:
            // Python finds its name in the tree's ckernel_ops.h, by these words.
            throw Unsupported("the Tensix opcode " + hex(word >> 24));
    }
    thread.now += state_.costs->instruction;
    return true;
}

void Coprocessor::set_counters(Thread& thread, uint32_t word) {
    const Opcode opcode = opcode_of(word);
    if (opcode == Opcode::SETDVALID) return unpackers_.give_banks(thread, word);
    // One thread can set another's.
    const uint32_t other = opcode == Opcode::SETADCXX ? 0 : bits(word, opcode == Opcode::SETADC ? 16 : 18, 2);
    for (uint32_t unit = 0; unit < 3; ++unit)
        if (bit(word, 21 + unit)) (other ? state_.threads[other - 1] : thread).addresses[unit].execute(word);
}

vector::Unit& Coprocessor::vector_unit() {
    if (!vector_) vector_ = std::make_unique<vector::Unit>(state_);
    return *vector_;
}

}  // namespace xbench::tensix
