// Turns SFPI's operations into the instructions that Tenstorrent's compiler would choose, as the kernel runs them.
//
// That choice shows in the results, since a product that only feeds a sum is not rounded, and in the time.
#pragma once

#include "riscv/interpreter.h"
#include "riscv/steps.h"
#include "tensix/vector/sequencer.h"
#include "tensix/vector/values.h"

namespace xbench::tensix::vector {

using riscv::Step;

class Sfpi {
public:
    Sfpi(Datapath& datapath, Sequencer& sequencer)
        : datapath_(datapath), sequencer_(sequencer), values_(datapath.registers) {}

    // Gives the step's result.
    uint32_t run(const Step& step, const riscv::Hart& hart);

private:
    struct Scope {
        uint32_t id;
        bool has_else;
    };
    // An operand of a sum or product, without the negation that the instruction can take in.
    struct Term {
        Value* value;
        bool negated;
    };

    // sfpi.cpp
    void collect(const riscv::Hart& hart);
    Value& constant(const Step& step, uint32_t bits);
    Value& negate(Value& value);
    Value& multiply(const Step& step, Value& left, Value& right);
    Value& add(const Step& step, Value& left, Value& right);
    Value& multiply_add(Value& result, Term a, Term b, Term c);
    Value& with_immediate(Opcode opcode, Value& constant, Value& other, bool keeps_other);
    Value& operate(const Step& step, uint32_t word, Value& c, Value& d);
    Value& read_register(uint32_t index);
    void write_register(uint32_t index, Value& value);
    Register& ready(Value& value);
    Term term(Value& value);

    Value& make() { return values_.make(scopes_[depth_].id); }
    Instruction instruction(uint32_t word) { return datapath_.decoded(word); }
    Value& emit(Instruction& instruction, Value& result);
    // Stands for instructions whose effect is had otherwise. The first waits for the operands.
    void spend(uint32_t count, Register* b = nullptr, Register* c = nullptr, bool slow = false);
    void require_not_recording(const char* what) const;

    // conditions.cpp
    Mask compare(const Step& step, Relation relation, Numbers numbers, Value& left, Value& right);
    Mask subtract_and_test(Numbers numbers, Value& left, Value& right, bool keeps_both);
    Value& assign(const Step& step, Value& value, Value& old);
    void change_condition(const Step& step, uint32_t argument, Mask condition);

    Datapath& datapath_;
    Sequencer& sequencer_;
    Values values_;
    Value *latest_ = nullptr, *other_result_ = nullptr;
    bool latest_can_set_flags_ = false;
    Register scratch_;
    std::array<Scope, 9> scopes_{};
    uint32_t depth_ = 0, scopes_made_ = 0;
};

constexpr bool fits_12_bits(uint32_t bits) { return bits + 2048 < 4096; }

}  // namespace xbench::tensix::vector
