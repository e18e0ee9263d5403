#include "races/pipeline.h"

namespace xbench::races {

using tensix::Origin;
using tensix::Party;
using tensix::Signal;

Pipeline::Pipeline(const Core& core, std::span<Thread, kThreads> threads) : core_(core), threads_(threads) {
    for (Stream& stream : streams_) stream.clock = threads[0].clock;
}

void Pipeline::tell_stream(const Processor& processor) {
    Thread& thread = threads_[processor.thread];
    thread.end_repeats();
    streams_[processor.thread].processor.set(processor, {thread.clock, thread.waits});
}

const Clock& Pipeline::stream_at(const Origin& origin) {
    Stream& stream = streams_[origin.site.thread];
    stream.clock.join_near(stream.processor.at(origin.ticket).clock);
    return stream.clock;
}

Thread* Pipeline::thread_of(const Origin& origin, Party party) {
    if (party == Party::kProcessor) return &threads_[origin.site.thread];
    return party == Party::kUnpackers || party == Party::kPackers ? &engine(party == Party::kPackers) : nullptr;
}

const Clock& Pipeline::give(const Origin& origin, Party party) {
    Thread* thread = thread_of(origin, party);
    if (!thread) return stream_at(origin);
    thread->end_repeats();
    return thread->clock;
}

void Pipeline::take(const Origin& origin, Party party, const Clock& clock) {
    Thread* thread = thread_of(origin, party);
    thread ? thread->learn_near(clock) : streams_[origin.site.thread].clock.join_near(clock);
    if (party == Party::kProcessor) tell_stream(*core_.threads[origin.site.thread]);
}

void Pipeline::signal(const Origin& origin, Party party, Signal signal) {
    std::vector<Clock>& kept = channel(signal);
    const Clock& clock = give(origin, party);
    if (kept.empty()) kept.resize(signal.number ? Signal::kKept : 1, clock);
    Clock& sent = kept[signal.number % kept.size()];
    if (signal.number) sent = kept[(signal.number - 1) % kept.size()];
    sent.join_near(clock);
    if (party == Party::kUnpackers) sent.join_near(stream_at(origin));
}

void Pipeline::await(const Origin& origin, Party party, Signal signal) {
    if (const std::vector<Clock>& kept = channel(signal); !kept.empty())
        take(origin, party, kept[signal.number % kept.size()]);
}

void Pipeline::join(const Origin& origin, Party waiter, Party party) { take(origin, waiter, give(origin, party)); }

const Clock& Pipeline::count(const Origin& origin, bool pushes) {
    const Clock& clock = stream_at(origin);
    for (Thread* thread : {&threads_[origin.site.thread], &engine(pushes)})
        thread->note_signal(clock.at(thread->id), place_of(origin.site));
    return clock;
}

Ref<Access> Pipeline::access(const Origin& origin, bool packs) {
    Thread& thread = engine(packs);
    thread.learn_near(stream_at(origin));
    thread.waits = streams_[origin.site.thread].processor.at(origin.ticket).waits;
    return thread.repeat(packs ? Access::Kind::kPack : Access::Kind::kUnpack, place_of(origin.site));
}

// The unit takes instructions in order, so a stream knows of a use as soon as it has begun it.
std::optional<Site> Pipeline::use_vector_unit(const Origin& origin) {
    Thread& unit = threads_.back();
    const bool is_ordered = stream_at(origin).knows(unit.now());
    streams_[origin.site.thread].clock.set(unit.tick());
    const std::optional<Site> before = std::exchange(last_vector_use_, origin.site);
    return is_ordered ? std::nullopt : before;
}

}  // namespace xbench::races
