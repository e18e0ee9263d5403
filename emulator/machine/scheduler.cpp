#include "machine/scheduler.h"

#include <algorithm>

namespace xbench {

using State = Processor::State;

void Scheduler::reset() {
    turns_ = {};
    order_ = events_ = now_ = 0;
}

Scheduler::Turn Scheduler::take() {
    const Turn turn = turns_.top();
    turns_.pop();
    now_ = turn.time;
    events_ -= !turn.processor;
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
    for (uint32_t address : processor.watched) {
        processor.l1->load({address, address + 4});  // it sleeps on account of these values
        L1::guard(processor.l1->store_guards, {address, address + 4}, +1);
    }
}

void Scheduler::wake(Processor& processor, Cycle time) {
    forget_watches(processor);
    pass_time(processor, std::max(time, now_));
    queue(processor);
}

void Scheduler::pass_time(Processor& processor, Cycle time) {
    if (time <= processor.time) return;
    const auto wait = static_cast<uint32_t>(processor.now.wait);
    processor.now.waited[wait] += time - processor.time;
    if (journal_.recording) observers_.tell(&Observer::waited, processor, time);
    processor.time = processor.now.last_contact = time;
}

void Scheduler::forget_watches(Processor& processor) {
    for (uint32_t address : processor.watched) L1::guard(processor.l1->store_guards, {address, address + 4}, -1);
    processor.watched.clear();
}

void Scheduler::l1_changed(Core& core, Range range, Cycle time) {
    const auto changed = [range](uint32_t address) { return range.overlaps({address, address + 4}); };
    for (Processor* processor : core.processors)
        if (std::ranges::any_of(processor->watched, changed)) wake(*processor, time);
}

void Scheduler::put_off(uint32_t event, Cycle time) {
    ++events_;
    turns_.push({time, order_++, nullptr, event});
}

}  // namespace xbench
