// The sync unit: semaphores, mutexes, and the waits that hold a thread's later instructions up.
#pragma once

#include <array>
#include <optional>

#include "tensix/state.h"

namespace xbench::tensix {

// It remembers when its latest posts and gets happen, which for a thread that lags behind is the future.
class Semaphore {
public:
    struct Changes {
        uint32_t count = 0;
        std::array<Cycle, Signal::kKept> times{};

        Cycle time_of(uint32_t number) const { return times[number % Signal::kKept]; }
        uint32_t count_at(Cycle time) const;
    };

    uint32_t value() const { return posts.count - gets.count; }
    uint32_t value_at(Cycle time) const;
    // The first change after `time`, if any is known.
    std::optional<Cycle> next_change(Cycle time) const;

    Changes posts, gets;
    uint32_t most = 0;
};

class Sync {
public:
    static constexpr uint32_t kSemaphores = 8;

    explicit Sync(State& state);

    // False if the instruction must wait for another thread.
    bool execute(Thread& thread, uint32_t word);
    // A post, or else a get.
    void change(const Origin& origin, Party party, uint32_t index, bool posts, Cycle time);
    // The processor acts on the value that the semaphore has at that time.
    void look(const Origin& origin, uint32_t index, Cycle time);

    const Semaphore& semaphore(uint32_t index) const { return semaphores_[index]; }

private:
    struct Mutex {
        const Thread* holder = nullptr;
    };

    bool wait_for_units(Thread& thread, uint32_t word);
    bool wait_for_semaphores(Thread& thread, uint32_t word);
    bool use_mutex(Thread& thread, uint32_t word);
    void block(Thread& thread, uint32_t word, Cycle until) const;

    State& state_;
    std::array<Semaphore, kSemaphores> semaphores_;
    std::array<Mutex, 8> mutexes_;
};

}  // namespace xbench::tensix
