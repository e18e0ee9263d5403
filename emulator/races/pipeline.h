// The order among a compute kernel's three processors, its unpackers and its packers.
//
// Each processor pushes instructions into a stream, and runs on ahead of it. A stream touches no L1, so it is not a
// Thread: it only carries a clock from what it has waited for to what it starts or signals next.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "checks/lagging.h"
#include "races/thread.h"

namespace xbench::races {

class Pipeline {
public:
    // The three processors, the unpackers, the packers and the vector unit.
    static constexpr size_t kThreads = tensix::kThreads + 3;

    Pipeline(const Core& core, std::span<Thread, kThreads> threads);

    // What the processor has done and learnt comes before its next push.
    void tell_stream(const Processor& processor);

    void signal(const tensix::Origin& origin, tensix::Party party, tensix::Signal signal);
    void await(const tensix::Origin& origin, tensix::Party party, tensix::Signal signal);
    void join(const tensix::Origin& origin, tensix::Party waiter, tensix::Party party);

    // What an instruction that pushes or pops a CB's pages tells of.
    const Clock& count(const tensix::Origin& origin, bool pushes);
    Ref<Access> access(const tensix::Origin& origin, bool packs);
    // Gives another thread's use of that unit, if nothing orders the two.
    std::optional<Site> use_vector_unit(const tensix::Origin& origin);

private:
    struct Knowledge {
        Clock clock;
        Waits waits;
    };
    struct Stream {
        Clock clock;
        checks::Lagging<Knowledge> processor;
    };

    const Clock& stream_at(const tensix::Origin& origin);
    Thread& engine(bool packs) { return threads_[tensix::kThreads + packs]; }
    // Null for the stream, which also stands for the matrix and vector units.
    Thread* thread_of(const tensix::Origin& origin, tensix::Party party);
    const Clock& give(const tensix::Origin& origin, tensix::Party party);
    void take(const tensix::Origin& origin, tensix::Party party, const Clock& clock);
    std::vector<Clock>& channel(tensix::Signal signal) { return channels_[signal.kind][signal.channel]; }

    const Core& core_;
    std::span<Thread, kThreads> threads_;
    std::array<Stream, tensix::kThreads> streams_;
    std::optional<Site> last_vector_use_;
    // The latest signals, by their numbers. Each includes those before it.
    std::array<std::array<std::vector<Clock>, tensix::Signal::kChannels>, tensix::Signal::kKinds> channels_;
};

}  // namespace xbench::races
