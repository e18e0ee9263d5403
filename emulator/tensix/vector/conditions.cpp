// SFPI's comparisons, v_if and its kin, and the assignments under them.
#include "tensix/vector/arithmetic.h"
#include "tensix/vector/sfpi.h"

namespace xbench::tensix::vector {

// Integers are ordered by the sign of their difference, which is wrong once that overflows. So are Wormhole's floats.
Mask Sfpi::subtract_and_test(Numbers numbers, Value& left, Value& right, bool keeps_both) {
    Register& minuend = ready(left);
    if (&right == &values_.constant_register(kZeroRegister)) {
        spend(!(latest_can_set_flags_ && latest_ == &left), &minuend);
        return negative_lanes(minuend.lanes);
    }
    Lanes difference;
    if (numbers == Numbers::kFloats) {
        Register& subtrahend = ready(right);
        vector::multiply_add(datapath_.registers[kOneRegister].lanes, kSign, subtrahend.lanes, minuend.lanes, 0, true,
                             difference);
        spend(1, &minuend, &subtrahend, true);
        spend(1, &scratch_);
    } else {
        const bool is_immediate = right.form == Value::Form::kConstant;
        Register& subtrahend = is_immediate ? right : ready(right);
        set_lanes(difference, [&](uint32_t i) { return minuend.lanes[i] - subtrahend.lanes[i]; });
        spend(1 + (keeps_both && !is_immediate), &minuend, &subtrahend);
    }
    return negative_lanes(difference);
}

Mask Sfpi::compare(const Step& step, Relation relation, Numbers numbers, Value& left, Value& right) {
    using enum Relation;
    require_not_recording("a comparison");
    const Mask inverted = relation == kAtLeast || relation == kUnequal || relation == kAtMost ? kAllLanes : 0;
    if (relation == kEqual || relation == kUnequal) {
        // Of the bits, so -0 is not 0.
        const Value& zero = values_.constant_register(kZeroRegister);
        Register &first = ready(left), &second = right.form == Value::Form::kConstant ? right : ready(right);
        spend(&left == &zero || &right == &zero ? 1 : 2, &first, &second);
        return equal_lanes(first.lanes, second.lanes) ^ inverted;
    }
    const bool turned = relation == kGreater || relation == kAtMost;
    Value &lesser = turned ? right : left, &greater = turned ? left : right;
    if (numbers == Numbers::kIntegers || datapath_.wormhole) {
        const bool keeps_greater = (turned ? step.keeps_c : step.keeps_d) || greater.alias;
        return subtract_and_test(numbers, lesser, greater, keeps_greater) ^ inverted;
    }
    Register &first = ready(lesser), &second = ready(greater);
    spend(1, &first, &second);
    return lesser_lanes(first.lanes, second.lanes) ^ inverted;
}

// On the chip the instruction that makes a value writes it over the old one, in the enabled lanes. A value that was
// there already takes a move, and so does an old one that is still needed.
Value& Sfpi::assign(const Step& step, Value& value, Value& old) {
    if (!depth_ || old.scope == scopes_[depth_].id) return value;
    const Register &kept = ready(old), &assigned = ready(value);
    spend((latest_ != &value || step.keeps_c) + (step.keeps_d || old.alias));
    Value& merged = values_.make(old.scope);
    blend(datapath_.flags.enabled(), assigned.lanes, kept.lanes, merged.lanes);
    merged.ready = assigned.ready;
    return merged;
}

// The compiler pushes nothing for the outermost condition, nor for one without an else that ends with its parent.
void Sfpi::change_condition(const Step& step, uint32_t argument, Mask condition) {
    require_not_recording("v_if");
    Flags& flags = datapath_.flags;
    switch (step.action) {
        case Action::kPush:
            if (depth_ + 1 == scopes_.size())
                throw Mistake(text("v_if and v_elseif are nested more than ", depth_, " deep"));
            flags.push();
            scopes_[++depth_].has_else = false;
            break;
        case Action::kNarrow:
            flags.narrow(flags.enabled(), condition);
            spend(argument % 64);
            break;
        case Action::kElse:
            flags.complement();
            scopes_[depth_].has_else = true;
            spend(1);
            break;
        case Action::kPop:
            if (!depth_) throw Mistake("v_endif without v_if");
            flags.pop();
            spend(depth_ == 1 ? 1 : step.before_pop && !scopes_[depth_].has_else ? 0 : 2);
            --depth_;
            return;
        default:
            throw Mistake(text("there is no vector step ", static_cast<uint32_t>(step.action)));
    }
    scopes_[depth_].id = ++scopes_made_;
}

}  // namespace xbench::tensix::vector
