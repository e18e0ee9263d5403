#include "compute/pipeline.h"

#include <utility>

namespace xbench::compute {

Pipeline::Pipeline(const Costs& costs, bool record) : costs(costs), record_(record) {
    for (Thread& each : threads_) each.issued = costs.start;
}

void Pipeline::advance(Cycle now, Cycle covered) {
    const Cycle elapsed = now - std::min(std::exchange(now_, now), now);
    const Cycle own = elapsed - std::min(elapsed, covered);
    if (!vector_cycles_) {
        for (Thread& each : threads_) each.issued += own;
        return;
    }
    // Vector code is too long for the queue, so its thread goes on only as the last of it starts.
    const Engine engine = std::exchange(vector_engine_, Engine::kMath);
    occupy(engine, free_at(engine), std::max(std::exchange(vector_cycles_, 0), own));
    thread(engine).issued = thread(engine).free - std::min(thread(engine).free, costs.math_call);
}

void Pipeline::wait(Engine engine, Cycle ready, Cycle now) {
    thread(engine).issued = std::max(thread(engine).issued, ready) + costs.cb_call;
    now_ = now;
}

Cycle Pipeline::publish(Engine engine) {
    issue(engine, costs.cb_call);
    return free_at(engine) + costs.publish;
}

void Pipeline::configure(Engine engine, Cycle cycles) {
    occupy(engine, free_at(engine), cycles);
    thread(engine).issued = thread(engine).free;
}

void Pipeline::run(Engine engine, Work work) {
    Thread& it = thread(engine);
    if (work.instructions) it.issued = std::max(it.issued, it.started[0]) + work.instructions;
    const Cycle begin = free_at(engine);
    if (work.instructions) it.started = {it.started[1], begin};
    occupy(engine, begin, work.unit);
}

void Pipeline::unpack_and_compute(Work unpack, Work math) {
    hold(Engine::kUnpack, bank_free_[0]);
    run(Engine::kUnpack, unpack);
    // Math starts on the first face, and cannot finish before the last has come.
    hold(Engine::kMath, thread(Engine::kUnpack).free - std::min(unpack.unit, math.unit) + costs.unpack_latency);
    run(Engine::kMath, math);
    bank_free_ = {bank_free_[1], thread(Engine::kMath).free};
}

void Pipeline::unpack_to_register() {
    issue(Engine::kUnpack, costs.copy_call);
    hold(Engine::kUnpack, free_at(Engine::kMath));
    configure(Engine::kUnpack, costs.to_dest);
    hold(Engine::kMath, free_at(Engine::kUnpack));
    configure(Engine::kMath, 0);
}

void Pipeline::occupy(Engine engine, Cycle begin, Cycle cycles) {
    Thread& it = thread(engine);
    it.free = begin + cycles;
    it.busy += cycles;
    if (!record_ || !cycles) return;
    // Work without a gap is one span.
    if (it.spans_to_latest && spans_[it.spans_to_latest - 1].end == begin) {
        spans_[it.spans_to_latest - 1].end = it.free;
    } else {
        spans_.push_back({engine, begin, it.free});
        it.spans_to_latest = spans_.size();
    }
}

}  // namespace xbench::compute
