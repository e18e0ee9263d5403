#include "machine/scheduler.h"

#include <algorithm>

#include "profile/path.h"

namespace xbench {

using State = Processor::State;

void Scheduler::reset(bool free_compute) {
    free_compute_ = free_compute;
    turns_ = {};
    order_ = late_counts_ = now_ = 0;
}

Scheduler::Turn Scheduler::take() {
    const Turn turn = turns_.top();
    turns_.pop();
    now_ = turn.time;
    late_counts_ -= !turn.processor;
    if (turn.tensix && journal_.path) journal_.path->resume(turn.order);
    return turn;
}

void Scheduler::queue(Processor& processor) {
    processor.now.state = State::kQueued;
    turns_.push({processor.time, order_++, &processor});
}

bool Scheduler::catch_up(Processor& processor) {
    if (processor.time > now_ && (processor.time > next_time() || processor.time >= network_.next_time())) {
        queue(processor);
        return false;
    }
    now_ = processor.now.last_contact = processor.time;
    return true;
}

void Scheduler::block(Processor& processor, Wait wait, uint64_t detail) {
    processor.now.state = State::kBlocked;
    processor.now.wait = wait;
    processor.now.wait_detail = detail;
    for (uint32_t address : processor.watched) L1::guard(processor.l1->store_guards, {address, address + 4}, +1);
}

void Scheduler::wake(Processor& processor, Cycle time) {
    forget_watches(processor);
    pass_time(processor, time);
    queue(processor);
}

void Scheduler::pass_time(Processor& processor, Cycle time) {
    if (free_compute_ && processor.now.wait == Wait::kCompute) return;
    if (time > processor.time) {
        if (journal_.path) journal_.path->waited(processor, time);
        const auto wait = static_cast<uint32_t>(processor.now.wait);
        processor.now.waited[wait] += time - processor.time;
        journal_.add({processor.kernel, processor.tensix->core, Journal::Span::Kind::kWait, wait,
                      processor.now.wait_detail, processor.time, time});
        processor.time = processor.now.last_contact = time;
    }
}

void Scheduler::forget_watches(Processor& processor) {
    for (uint32_t address : processor.watched) L1::guard(processor.l1->store_guards, {address, address + 4}, -1);
    processor.watched.clear();
}

void Scheduler::l1_changed(Tensix& tensix, Range range, Cycle time) {
    const auto changed = [range](uint32_t address) { return range.overlaps({address, address + 4}); };
    for (Processor* processor : tensix.processors)
        if (std::ranges::any_of(processor->watched, changed)) wake(*processor, time);
}

void Scheduler::publish(Tensix& tensix, uint32_t cb, uint32_t pages, bool push, Cycle time) {
    CircularBuffer& buffer = tensix.cbs[cb];
    (push ? buffer.seen_pushed : buffer.seen_popped) += pages;
    if (push) buffer.last_push = time;
    const int32_t ready = push ? buffer.filled() : buffer.free();
    for (Processor* processor : tensix.processors) {
        const bool served = processor->waits_for(push ? Wait::kCbData : Wait::kCbSpace) && processor->arg(0) == cb &&
                            int64_t{processor->arg(1)} <= ready;
        if (served || processor->waits_for(Wait::kPolling)) wake(*processor, time);
    }
}

void Scheduler::publish_later(Tensix& tensix, uint32_t cb, uint32_t pages, bool push, Cycle time) {
    if (free_compute_) return publish(tensix, cb, pages, push, now_);
    if (journal_.path) journal_.path->put_off(order_, time);
    ++late_counts_;
    turns_.push({time, order_++, nullptr, &tensix, cb, pages, push});
}

void Scheduler::put_off(uint32_t event, Cycle time) {
    ++late_counts_;
    turns_.push({time, order_++, nullptr, nullptr, event});
}

}  // namespace xbench
