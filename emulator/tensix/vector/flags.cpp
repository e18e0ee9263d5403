#include "tensix/vector/flags.h"

namespace xbench::tensix::vector {

void Flags::push() {
    if (depth_ == stack_.size())
        throw Mistake(text("the vector unit's conditions are nested more than ", stack_.size(), " deep"));
    stack_[depth_++] = now_;
}

void Flags::pop() {
    if (!depth_) throw Mistake("SFPPOPC without SFPPUSHC");
    now_ = stack_[--depth_];
}

void Flags::complement() {
    const State outer = depth_ ? stack_[depth_ - 1] : State{kAllLanes, kAllLanes};
    now_.flags = outer.flags & ~now_.flags & outer.in_use & now_.in_use;
}

void Flags::combine_into_top(Mask condition, bool either) {
    if (!depth_) return;
    Mask& top = stack_[depth_ - 1].flags;
    top = either ? top | condition : top & condition;
}

Flags::State Flags::combined(uint32_t mode, State changed, State other) {
    const Mask a = changed.flags, b = other.flags;
    const Mask results[] = {b, ~b, a & b, a | b, a & ~b, a | ~b, ~a & b, ~a | b, ~a & ~b, ~a | ~b, a ^ b, ~(a ^ b)};
    if (mode <= std::size(results)) return {results[mode - 1], other.in_use};
    if (mode == 13) return {~a, changed.in_use};
    return {mode == 14 ? kAllLanes : 0, kAllLanes};
}

void Flags::execute(const Instruction& instruction) {
    const uint32_t mode = instruction.mode;
    if (instruction.opcode == Opcode::SFPENCC) {
        const auto bit = [&](uint32_t which) { return instruction.immediate & which ? kAllLanes : 0; };
        now_ = {mode & 8 ? bit(2) : kAllLanes, mode & 2 ? bit(1) : mode & 1 ? ~now_.in_use : now_.in_use};
    } else if (instruction.opcode == Opcode::SFPPOPC) {
        if (!mode) return pop();
        now_ = combined(mode, now_, depth_ ? stack_[depth_ - 1] : State{0, 0});
    } else {
        if (!mode) return push();
        if (!depth_) throw Mistake("SFPPUSHC changes the top of an empty stack");
        State& top = stack_[depth_ - 1];
        top = mode == 13 ? now_ = combined(mode, now_, now_) : combined(mode, top, now_);
    }
}

}  // namespace xbench::tensix::vector
