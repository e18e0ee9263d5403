// Comparisons, and v_if and its kin. Both sides of a condition run, each on its own lanes.
#pragma once

#include "xbench/vector/types.h"

namespace sfpi {

// The chip can only narrow the lanes, so it works out a || b as !(!a && !b).
struct vBool {
    enum class Form { kSimple, kAll, kAny };

    sfpi_inline vBool(uint32_t lanes, Form form, uint32_t fences) : lanes(lanes), form(form), fences(fences) {}
    sfpi_inline vBool(impl_::Relation relation, impl_::Numbers numbers, impl_::sfpu_t a, impl_::sfpu_t b)
        : lanes(impl_::act<impl_::Action::kCompare>(impl_::comparison(relation, numbers), a, b).handle) {}
    sfpi_inline vBool(vInt value)
        : vBool(impl_::Relation::kUnequal, impl_::Numbers::kIntegers, value.get(), impl_::broadcast(0)) {}
    sfpi_inline vBool(vUInt value) : vBool(as<vInt>(value)) {}
    sfpi_inline vBool(vSMag value) : vBool(as<vInt>(value)) {}

    // 1 where it holds, and 0 elsewhere.
    sfpi_inline operator vInt() const;

    // Those that joining the comparisons takes.
    sfpi_inline uint32_t instructions() const { return fences + (form == Form::kAny); }

    uint32_t lanes;
    Form form = Form::kSimple;
    uint32_t fences = 0;
};

namespace impl_ {

// A term of the other form takes an SFPCOMPC, and on the right five more instructions to keep the left's lanes.
sfpi_inline vBool joined(uint32_t lanes, vBool::Form form, vBool a, vBool b) {
    const vBool::Form other = form == vBool::Form::kAll ? vBool::Form::kAny : vBool::Form::kAll;
    return {lanes, form, a.fences + b.fences + (a.form == other) + (b.form == other ? 6 : 0)};
}

class Conditions {
public:
    sfpi_inline Conditions() { step<Action::kPush>(0); }
    Conditions(const Conditions&) = delete;
    sfpi_inline ~Conditions() {
#pragma clang loop unroll(full)
        for (uint32_t i = 0; i < depth_; ++i) step<Action::kPop>(0);
    }

    sfpi_inline void narrow(vBool condition) { step<Action::kNarrow>(condition.instructions(), condition.lanes); }
    sfpi_inline void otherwise() { step<Action::kElse>(0); }
    sfpi_inline void nest() {
        step<Action::kPush>(0);
        ++depth_;
    }

private:
    uint32_t depth_ = 1;
};

}  // namespace impl_

sfpi_inline vBool operator&&(vBool a, vBool b) { return impl_::joined(a.lanes & b.lanes, vBool::Form::kAll, a, b); }
sfpi_inline vBool operator||(vBool a, vBool b) { return impl_::joined(a.lanes | b.lanes, vBool::Form::kAny, a, b); }
sfpi_inline vBool operator!(vBool a) {
    using enum vBool::Form;
    return {~a.lanes, a.form == kAll ? kAny : a.form == kAny ? kAll : kSimple, a.fences};
}

#define XBENCH_COMPARE(op, relation, Vector, numbers)                                  \
    sfpi_inline vBool operator op(Vector a, Vector b) {                                \
        return {impl_::Relation::relation, impl_::Numbers::numbers, a.get(), b.get()}; \
    }
#define XBENCH_RELATION(op, relation)                                                                          \
    template <typename A, typename B>                                                                          \
        requires impl_::IntegerOperands<A, B>                                                                  \
    sfpi_inline vBool operator op(A a, B b) {                                                                  \
        return {impl_::Relation::relation, impl_::Numbers::kIntegers, impl_::lanes_of(a), impl_::lanes_of(b)}; \
    }                                                                                                          \
    XBENCH_COMPARE(op, relation, vFloat, kFloats)                                                              \
    XBENCH_COMPARE(op, relation, vInt, kIntegers)                                                              \
    XBENCH_COMPARE(op, relation, vUInt, kIntegers)
XBENCH_RELATION(==, kEqual)
XBENCH_RELATION(!=, kUnequal)
XBENCH_RELATION(<, kLess)
XBENCH_RELATION(<=, kAtMost)
XBENCH_RELATION(>, kGreater)
XBENCH_RELATION(>=, kAtLeast)
XBENCH_COMPARE(==, kEqual, vSMag, kIntegers)
XBENCH_COMPARE(!=, kUnequal, vSMag, kIntegers)
#undef XBENCH_RELATION
#undef XBENCH_COMPARE

// A promise that a difference does not overflow. These chips take that for granted anyway.
sfpi_inline vBool nearby(vBool condition) { return condition; }

}  // namespace sfpi

// clang-format off
#define v_block { ::sfpi::impl_::Conditions xbench_conditions;
#define v_endblock }
#define v_and(...) xbench_conditions.narrow(__VA_ARGS__);
#define v_if(...) v_block v_and(__VA_ARGS__) {
#define v_elseif(...) } xbench_conditions.otherwise(); xbench_conditions.nest(); v_and(__VA_ARGS__) {
#define v_else } xbench_conditions.otherwise(); {
#define v_endif } }
// clang-format on

sfpi_inline sfpi::vBool::operator sfpi::vInt() const {
    vInt result = 0;
    v_if(*this) { result = 1; }
    v_endif;
    return result;
}
