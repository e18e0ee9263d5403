#include "tensix/sync.h"

#include "base/text.h"

namespace xbench::tensix {
namespace {

using enum Opcode;

constexpr uint32_t kLargestValue = 15;

// The bits of STALLWAIT's condition mask. Those of a source are SrcA's, and SrcB's is the next.
struct Conditions {
    uint32_t scalar, unpacker, packers, matrix, empty, full, vector;
};
constexpr Conditions kConditions[] = {{0x1, 0x2, 0x08, 0x10, 0x020, 0x080, 0x0800},
                                      {0x1, 0x2, 0x78, 0x80, 0x100, 0x400, 0x4000}};

}  // namespace

uint32_t Semaphore::Changes::count_at(Cycle time) const {
    uint32_t number = count;
    while (number && count - number < Signal::kKept && time_of(number) > time) --number;
    return number;
}

uint32_t Semaphore::value_at(Cycle time) const {
    return std::clamp<int32_t>(posts.count_at(time) - gets.count_at(time), 0, kLargestValue);
}

std::optional<Cycle> Semaphore::next_change(Cycle time) const {
    std::optional<Cycle> next;
    for (const Changes* changes : {&posts, &gets})
        if (const uint32_t past = changes->count_at(time); past != changes->count)
            next = std::min(next.value_or(UINT64_MAX), changes->time_of(past + 1));
    return next;
}

// As the firmware leaves them.
Sync::Sync(State& state) : state_(state) {
    for (const uint32_t index : {1, 2, 4, 7}) semaphores_[index].most = 1;
}

bool Sync::execute(Thread& thread, uint32_t word) {
    const Opcode opcode = opcode_of(word);
    thread.told_tiles = 0;
    if (opcode == STALLWAIT) return wait_for_units(thread, word);
    if (opcode == ATGETM || opcode == ATRELM) return use_mutex(thread, word);
    if (opcode == SEMWAIT && !wait_for_semaphores(thread, word)) return false;
    for (uint32_t index = 0; opcode != SEMWAIT && index < kSemaphores; ++index) {
        if (!bit(word, 2 + index)) continue;
        const auto change_by_one = [&](bool posts) {
            change(thread.origin, Party::kThread, index, posts, thread.now + state_.costs->semaphore);
        };
        if (opcode != SEMINIT) {
            change_by_one(opcode == SEMPOST);
            continue;
        }
        Semaphore& it = semaphores_[index];
        it.most = bits(word, 20, 4);
        while (it.value() != bits(word, 16, 4)) change_by_one(it.value() < bits(word, 16, 4));
        state_.has_moved = true;
    }
    state_.observers.tell(&Observer::synchronises, thread.origin, word);
    return true;
}

void Sync::change(const Origin& origin, Party party, uint32_t index, bool posts, Cycle time) {
    Semaphore& it = semaphores_[index];
    if (it.value() == (posts ? kLargestValue : 0)) return;
    Semaphore::Changes& changes = posts ? it.posts : it.gets;
    time = std::max(time, changes.time_of(changes.count));
    changes.times[++changes.count % Signal::kKept] = time;
    state_.has_moved = true;
    state_.observers.tell(&Observer::signals, origin, party,
                          {posts ? Signal::kPost : Signal::kGet, static_cast<uint8_t>(index), changes.count}, time);
}

void Sync::look(const Origin& origin, uint32_t index, Cycle time) {
    const Semaphore& it = semaphores_[index];
    for (const Signal::Kind kind : {Signal::kPost, Signal::kGet})
        if (const uint32_t number = (kind == Signal::kPost ? it.posts : it.gets).count_at(time))
            state_.observers.tell(&Observer::awaits, origin, Party::kProcessor,
                                  {kind, static_cast<uint8_t>(index), number});
}

// On the chip, instructions that the mask does not name go on meanwhile. Here they do so only in modelled time.
void Sync::block(Thread& thread, uint32_t word, Cycle until) const {
    const uint32_t mask = bits(word, 15, 9);
    thread.block_mask = mask ? mask : blocked_by(Unit::kMatrix);
    thread.is_wait_idle = true;
    thread.blocked_until = std::max(until, thread.now) + state_.costs->stall;
}

bool Sync::wait_for_units(Thread& thread, uint32_t word) {
    const Conditions& is = kConditions[state_.wormhole];
    const uint32_t mask = bits(word, 0, 15) ? word : is.scalar | 3 * is.unpacker | is.packers;
    for (uint32_t n = 0; n < 2; ++n) {
        Source& source = state_.sources[n];
        if (mask & is.empty << n && source.for_unpacker().is_full) return false;
        if (mask & is.full << n && !source.for_matrix().is_full) return false;
    }

    Cycle until = 0;
    const auto join = [&](uint32_t condition, Cycle done, Party party) {
        if (!(mask & condition)) return;
        until = std::max(until, done);
        state_.observers.tell(&Observer::joins, thread.origin, Party::kThread, party);
    };
    for (uint32_t n = 0; n < 2; ++n) {
        Source& source = state_.sources[n];
        if (mask & is.empty << n) until = std::max(until, source.for_unpacker().since);
        if (mask & is.full << n) until = std::max(until, state_.take(thread, n, source.emptying, Party::kThread));
        join(is.unpacker << n, thread.unpacked[n], Party::kUnpackers);
    }
    join(is.packers, thread.packed, Party::kPackers);
    join(is.matrix, thread.calculated, Party::kMath);
    join(is.vector, thread.vectors_done, Party::kVector);
    block(thread, word, mask & is.scalar ? std::max(until, thread.stored) : until);
    return true;
}

bool Sync::wait_for_semaphores(Thread& thread, uint32_t word) {
    const bool not_zero = bit(word, 0), not_most = bit(word, 1);
    if (!not_zero && !not_most) return wait_for_units(thread, word & ~0x7FFF);
    for (uint32_t index = 0; index < kSemaphores; ++index) {
        const Semaphore& it = semaphores_[index];
        if (bit(word, 2 + index) && ((not_zero && !it.value()) || (not_most && it.value() >= it.most))) return false;
    }

    Cycle until = 0;
    for (uint8_t index = 0; index < kSemaphores; ++index) {
        const Semaphore& it = semaphores_[index];
        const auto await = [&](Signal::Kind kind, const Semaphore::Changes& changes, uint32_t number) {
            until = std::max(until, changes.time_of(number));
            state_.observers.tell(&Observer::awaits, thread.origin, Party::kThread, {kind, index, number});
        };
        if (!bit(word, 2 + index)) continue;
        if (not_zero) await(Signal::kPost, it.posts, it.gets.count + 1);
        if (not_most && it.posts.count >= it.most) await(Signal::kGet, it.gets, it.posts.count - it.most + 1);
    }
    block(thread, word, until);
    return true;
}

// Threads may take it in another order than they would in time, so the wait for it takes none.
bool Sync::use_mutex(Thread& thread, uint32_t word) {
    const uint32_t index = bits(word, 0, 24);
    if (index == 1 || index >= mutexes_.size()) throw Mistake(text("there is no mutex ", index));
    Mutex& mutex = mutexes_[index];
    const Signal signal{Signal::kMutex, static_cast<uint8_t>(index), 0};
    if (opcode_of(word) == ATGETM) {
        if (mutex.holder && mutex.holder != &thread) return false;
        mutex.holder = &thread;
        state_.observers.tell(&Observer::awaits, thread.origin, Party::kThread, signal);
    } else if (mutex.holder == &thread) {
        mutex.holder = nullptr;
        state_.has_moved = true;
        state_.observers.tell(&Observer::signals, thread.origin, Party::kThread, signal, thread.now);
    }
    return true;
}

}  // namespace xbench::tensix
