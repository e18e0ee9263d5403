#include "tensix/coprocessor.h"

#include "base/text.h"
#include "tensix/scalar.h"

namespace xbench::tensix {
namespace {

constexpr uint32_t kNarrowIsTopHalf = 1 << 11;  // among the debug switches

}  // namespace

Coprocessor::Coprocessor(bool wormhole, std::span<uint8_t> l1, const Costs& costs, Host& host,
                         const Observers<Observer>& observers, bool recording)
    : state_(wormhole, l1, costs, host, observers, recording) {}

Coprocessor::Time Coprocessor::room(Queue& queue, Cycle now) {
    if (queue.pushes - queue.passed < kQueueLength) return std::max(now, queue.passed_at[queue.pushes % kQueueLength]);
    queue.is_watched = true;
    return std::nullopt;
}

Coprocessor::Time Coprocessor::push(const Caller& caller, uint32_t word, bool follows_at_once) {
    Queue& queue = queues_[caller.site.thread];
    const Time now = room(queue, caller.now);
    if (!now) return now;
    const bool loops = opcode_of(word) == Opcode::MOP;
    Entry entry{Entry::kInstruction, follows_at_once, 0, 0, nullptr, *now, {caller.site, queue.pushes++}};
    with_site([&] { return in_hand_; },
              [&] {
                  in_hand_ = caller.site;
                  const Entry::Kind kinds[] = {Entry::kInstruction, Entry::kRecorded,
                                               loops ? Entry::kReplayedByLoop : Entry::kReplayed};
                  queue.expanders.expand(word, [&](const Expanded& each) {
                      entry.kind = kinds[each.source];
                      entry.index = each.slot;
                      entry.word = each.word;
                      entry.of_sfpi = each.of_sfpi;
                      add(queue, entry);
                      entry.follows_at_once |= each.source != Expanded::kRecorded;
                  });
                  entry.kind = loops ? Entry::kEndOfLoop : Entry::kEndOfPush;
                  queue.loops += loops;
                  add(queue, entry);
                  settle();
              });
    return now;
}

// A step gives the processor a result, so it cannot wait in the queue.
Coprocessor::Time Coprocessor::step(const Caller& caller, const riscv::Step& step, riscv::Hart& hart) {
    Queue& queue = queues_[caller.site.thread];
    if (!is_drained(queue)) return std::nullopt;
    Thread& thread = state_.threads[caller.site.thread];
    const Cycle now = *room(queue, caller.now);
    thread.origin = {caller.site, queue.pushes};
    pass_gate(thread, Unit::kVector, now);
    const Cycle begin = thread.now;
    with_site([&] { return caller.site; }, [&] { vector_unit().run(thread, queue.expanders.replay, step, hart); });
    // On the chip each cycle's instruction has a place in the queue.
    for (Cycle passed = begin; passed < thread.now; ++passed, ++queue.pushes)
        queue.passed_at[queue.passed++ % kQueueLength] = passed;
    return now;
}

void Coprocessor::store(const Caller& caller, Entry::Kind kind, uint32_t index, uint32_t value) {
    const Entry entry{kind, false, static_cast<uint16_t>(index), value, nullptr, caller.now, origin_of(caller)};
    with_site([&] { return in_hand_; }, [&] { add(queues_[caller.site.thread], entry); });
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
    if (!is_drained(queues_[caller.site.thread])) return std::nullopt;
    Thread& thread = state_.threads[caller.site.thread];
    if (vector_) vector_->finish(thread);
    for (const Party party : {Party::kThread, Party::kUnpackers, Party::kMath, Party::kPackers}) {
        const bool was_used = party == Party::kUnpackers ? thread.unpacked[0] || thread.unpacked[1]
                              : party == Party::kPackers ? thread.packed
                              : party == Party::kMath    ? thread.calculated || thread.vectors_done
                                                         : true;
        if (was_used) state_.observers.tell(&Observer::joins, origin_of(caller), Party::kProcessor, party);
    }
    return std::max(caller.now, thread.idle_at()) + state_.costs.sync;
}

Coprocessor::Time Coprocessor::wait_for_loops(const Caller& caller) {
    Queue& queue = queues_[caller.site.thread];
    if (!queue.loops) return std::max(caller.now, queue.loops_done) + state_.costs.sync;
    queue.is_watched = true;
    return std::nullopt;
}

void Coprocessor::change_semaphore(const Caller& caller, uint32_t index, bool posts) {
    sync_.change(origin_of(caller), Party::kProcessor, index, posts, caller.now + state_.costs.semaphore);
    with_site([&] { return in_hand_; }, [&] { settle(); });
}

std::optional<Coprocessor::Stuck> Coprocessor::stuck(uint32_t thread) const {
    const std::deque<Entry>& waiting = queues_[thread].waiting;
    return waiting.empty() ? std::nullopt : std::optional(Stuck{waiting.front().origin.site, waiting.front().word});
}

bool Coprocessor::is_drained(Queue& queue) {
    queue.is_watched |= !queue.waiting.empty();
    return queue.waiting.empty();
}

void Coprocessor::add(Queue& queue, const Entry& entry) {
    if (!queue.waiting.empty() || !execute(queue, entry)) queue.waiting.push_back(entry);
}

void Coprocessor::settle() {
    if (!state_.has_moved) return;
    while (std::exchange(state_.has_moved, false))
        for (Queue& queue : queues_)
            while (!queue.waiting.empty() && execute(queue, queue.waiting.front())) queue.waiting.pop_front();
    for (uint32_t thread = 0; thread < kThreads; ++thread)
        if (std::exchange(queues_[thread].is_watched, false)) state_.host.wake(thread);
}

bool Coprocessor::execute(Queue& queue, const Entry& entry) {
    Thread& thread = state_.threads[entry.origin.site.thread];
    in_hand_ = entry.origin.site;
    switch (entry.kind) {
        case Entry::kReplayed:
        case Entry::kReplayedByLoop:
            read_slot(thread, entry);
            [[fallthrough]];
        case Entry::kInstruction:
            return execute_instruction(thread, entry);
        case Entry::kRecorded:
            thread.origin = entry.origin;
            state_.set_piece(thread, vector::kFirstReplaySlot + entry.index, entry.word);
            break;
        case Entry::kBracket:
            pass_bracket(thread, entry.origin);
            break;
        case Entry::kEndOfLoop:
            --queue.loops;
            queue.loops_done = thread.now;
            thread.now += state_.costs.instruction;  // the expander's pause after a MOP
            thread.told_tiles = 0;
            [[fallthrough]];
        case Entry::kEndOfPush:
            packers_.tell();
            queue.passed_at[queue.passed++ % kQueueLength] = thread.now;
            break;
        case Entry::kConfig:
            write_config(state_, entry.index, entry.word);
            break;
        case Entry::kRegister:
            thread.registers[entry.index] = entry.word;
            break;
        case Entry::kDebugSwitches:
            state_.dst.narrow_is_top_half = entry.word & kNarrowIsTopHalf;
    }
    return true;
}

void Coprocessor::read_slot(Thread& thread, const Entry& entry) {
    thread.origin = entry.origin;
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
    thread.wait_until(pushed_at + state_.costs.push);
    if (!(thread.block_mask & blocked_by(unit))) return;
    thread.wait_until(thread.blocked_until);
    thread.is_wait_idle = false;
}

bool Coprocessor::execute_instruction(Thread& thread, const Entry& entry) {
    const uint32_t word = entry.word;
    const Unit unit = kUnits[word >> 24];
    thread.origin = entry.origin;
    pass_gate(thread, unit, entry.pushed_at);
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
    thread.now += state_.costs.instruction;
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
