#include "races/pipeline.h"

namespace xbench::races {
namespace {

using tensix::Origin;
using tensix::Party;
using tensix::Signal;

// More pushes than can wait in a stream.
constexpr size_t kMostAhead = 64;

}  // namespace

Pipeline::Pipeline(std::span<Thread, kThreads> threads) : threads_(threads) {
    for (Stream& stream : streams_) stream.clock = threads[0].clock;
}

void Pipeline::Stream::take_next() {
    clock.join_near(ahead.front().second.clock);
    waits = ahead.front().second.waits;
    ahead.pop_front();
}

void Pipeline::tell_stream(uint32_t processor, uint64_t ticket) {
    Thread& thread = threads_[processor];
    Stream& stream = streams_[processor];
    thread.end_repeats();
    if (stream.ahead.empty() || stream.ahead.back().first != ticket) stream.ahead.emplace_back();
    stream.ahead.back() = {ticket, {thread.clock, thread.waits}};
    if (stream.ahead.size() > kMostAhead) stream.take_next();
}

Pipeline::Stream& Pipeline::stream_at(const Origin& origin) {
    Stream& stream = streams_[origin.site.thread];
    while (!stream.ahead.empty() && stream.ahead.front().first <= origin.ticket) stream.take_next();
    return stream;
}

Thread* Pipeline::thread_of(const Origin& origin, Party party) {
    if (party == Party::kProcessor) return &threads_[origin.site.thread];
    return party == Party::kUnpackers || party == Party::kPackers ? &engine(party == Party::kPackers) : nullptr;
}

const Clock& Pipeline::give(const Origin& origin, Party party) {
    Thread* thread = thread_of(origin, party);
    if (!thread) return stream_at(origin).clock;
    thread->end_repeats();
    return thread->clock;
}

void Pipeline::take(const Origin& origin, Party party, const Clock& clock) {
    Thread* thread = thread_of(origin, party);
    thread ? thread->learn_near(clock) : streams_[origin.site.thread].clock.join_near(clock);
    if (party == Party::kProcessor) tell_stream(origin.site.thread, origin.ticket);
}

void Pipeline::signal(const Origin& origin, Party party, Signal signal) {
    std::vector<Clock>& kept = channel(signal);
    const Clock& clock = give(origin, party);
    if (kept.empty()) kept.resize(signal.number ? Signal::kKept : 1, clock);
    Clock& sent = kept[signal.number % kept.size()];
    if (signal.number) sent = kept[(signal.number - 1) % kept.size()];
    sent.join_near(clock);
    if (party == Party::kUnpackers) sent.join_near(stream_at(origin).clock);
}

void Pipeline::await(const Origin& origin, Party party, Signal signal) {
    if (const std::vector<Clock>& kept = channel(signal); !kept.empty())
        take(origin, party, kept[signal.number % kept.size()]);
}

void Pipeline::join(const Origin& origin, Party waiter, Party party) { take(origin, waiter, give(origin, party)); }

const Clock& Pipeline::count(const Origin& origin, bool pushes) {
    const Clock& clock = stream_at(origin).clock;
    for (Thread* thread : {&threads_[origin.site.thread], &engine(pushes)})
        thread->note_signal(clock.at(thread->id), place_of(origin.site));
    return clock;
}

Ref<Access> Pipeline::access(const Origin& origin, bool packs) {
    const Stream& stream = stream_at(origin);
    Thread& thread = engine(packs);
    thread.learn_near(stream.clock);
    thread.waits = stream.waits;
    return thread.repeat(packs ? Access::Kind::kPack : Access::Kind::kUnpack, place_of(origin.site));
}

}  // namespace xbench::races
