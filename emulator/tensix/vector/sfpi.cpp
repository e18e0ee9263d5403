#include "tensix/vector/sfpi.h"

#include "tensix/vector/arithmetic.h"

namespace xbench::tensix::vector {
namespace {

using enum Opcode;
using Form = Value::Form;

bool is_bfloat16(uint32_t bits) { return !(bits & 0xFFFF); }

// SFPLOADI takes 16 bits: a bfloat16, a float16, or an integer with or without a sign.
uint32_t loads_for(uint32_t bits) {
    const bool is_float16 = !(bits & 0x1FFF) && exponent_of(bits) > 112 && exponent_of(bits) < 143;
    return is_bfloat16(bits) || is_float16 || bits + 0x8000 < 0x1'8000 ? 1 : 2;
}

bool is_immediate(const Value& value) { return value.form == Form::kConstant && is_bfloat16(value.lanes[0]); }

}  // namespace

[[gnu::noinline]] void Sfpi::collect(const riscv::Hart& hart) {
    for (const auto& slot : sequencer_.replay->slots()) {
        const Instruction& it = slot.instruction;
        for (Register* used : {it.a, it.b, it.c, it.result, it.other_result}) values_.keep(used);
    }
    values_.keep(other_result_);
    // The stack grows down from the statics, so nothing below it is in use.
    const std::span ram(reinterpret_cast<const uint32_t*>(hart.local.ram), abi::kRamBytes / 4);
    values_.collect({hart.x, ram.subspan(std::min<size_t>((hart.x[riscv::kSp] - abi::kRamBase) / 4, ram.size()))});
}

uint32_t Sfpi::run(const Step& step, const riscv::Hart& hart) {
    if (values_.running_out()) collect(hart);
    const riscv::Registers& x = hart.x;
    const uint32_t argument = step.constant + x[step.argument];
    Value &c = values_[x[step.c]], &d = values_[x[step.d]];
    switch (step.action) {
        case Action::kOperate:
            return values_.handle(operate(step, argument, c, d));
        case Action::kOtherResult:
            return other_result_ ? values_.handle(*other_result_) : 0;
        case Action::kConstant:
        case Action::kShortConstant:
            return values_.handle(constant(step, argument));
        case Action::kAdd:
            return values_.handle(add(step, c, d));
        case Action::kMultiply:
            return values_.handle(multiply(step, c, d));
        case Action::kMultiplyAdd: {
            const Term a{&values_[x[step.argument]], (step.constant & 1) != 0};
            return values_.handle(multiply_add(make(), a, {&d, false}, {&c, (step.constant & 2) != 0}));
        }
        case Action::kNegate: {
            Value& negated = negate(c);
            if (step.feeds == Action::kNone) ready(negated);
            return values_.handle(negated);
        }
        case Action::kAssign:
            return x[step.d] ? values_.handle(assign(step, c, d)) : x[step.c];
        case Action::kReadRegister:
            return values_.handle(read_register(argument % 16));
        case Action::kWriteRegister:
            write_register(argument % 16, c);
            return 0;
        case Action::kCompare:
            return compare(step, static_cast<Relation>(argument), static_cast<Numbers>(argument >> 8), c, d);
        default:
            change_condition(step, argument, x[step.c]);
            return 0;
    }
}

Value& Sfpi::emit(Instruction& instruction, Value& result) {
    instruction.predicated = false;
    instruction.result = &result;
    // Wormhole does not stall, so its compiler pads.
    if (datapath_.wormhole && sequencer_.would_stall(instruction)) spend(1);
    sequencer_.issue(instruction);
    result.form = Form::kReady;
    latest_ = &result;
    latest_can_set_flags_ = instruction.opcode == SFPIADD || instruction.opcode == SFPEXEXP;
    return result;
}

void Sfpi::spend(uint32_t count, Register* b, Register* c, bool slow) {
    if (!count) return;
    latest_can_set_flags_ = false;
    if (!b && !c && !slow && sequencer_.skip(count)) return;
    Instruction filler{.word = encode(SFPNOP),
                       .opcode = SFPNOP,
                       .part = slow ? Part::kMultiplier : Part::kSimple,
                       .reads = static_cast<uint8_t>((b ? kReadsB : 0) | (c ? kReadsC : 0)),
                       .slow = slow,
                       .b = b,
                       .c = c,
                       .result = &scratch_};
    for (uint32_t i = 0; i < count; ++i) sequencer_.issue(filler);
}

void Sfpi::require_not_recording(const char* what) const {
    if (sequencer_.recording()) throw Unsupported(text(what, " in SFPI that is recorded for replay"));
}

Register& Sfpi::ready(Value& value) {
    switch (value.form) {
        case Form::kReady:
            break;
        case Form::kConstant:
            spend(loads_for(value.lanes[0]));
            value.form = Form::kReady;
            latest_ = &value;
            break;
        case Form::kProduct:
            multiply_add(value, {value.left, value.negated}, {value.right, false},
                         {&values_.constant_register(kZeroRegister), false});
            break;
        case Form::kNegation: {
            Instruction move = instruction(encode(SFPMOV, 1));
            move.c = &ready(*value.left);
            emit(move, value);
        }
    }
    return value.storage();
}

Value& Sfpi::constant(const Step& step, uint32_t bits) {
    const bool known = step.argument == 0;
    if (known && bits == 0) return values_.constant_register(kZeroRegister);
    if (known && (bits & ~kSign) == kOne)
        return values_.constant_register(bits == kOne ? kOneRegister : kMinusOneRegister);
    Value& value = make();
    fill(bits, value.lanes);
    const bool is_short = step.action == Action::kShortConstant;
    const bool in_arithmetic = step.feeds == Action::kAdd || step.feeds == Action::kMultiply;
    const bool in_integers = step.feeds == Action::kOperate || step.feeds == Action::kCompare;
    if ((in_arithmetic && (known || is_short) && is_bfloat16(bits)) || (in_integers && known && fits_12_bits(bits))) {
        value.form = Form::kConstant;
    } else {
        spend(is_short ? 1 : known ? loads_for(bits) : 2);
        latest_ = &value;
    }
    return value;
}

Value& Sfpi::negate(Value& value) {
    if (value.form == Form::kNegation) return *value.left;
    Value& result = make();
    if (value.form == Form::kConstant) {
        result.form = Form::kConstant;
        fill(value.lanes[0] ^ kSign, result.lanes);
    } else if (value.form == Form::kProduct && !datapath_.wormhole) {
        result.form = Form::kProduct;
        result.left = value.left, result.right = value.right, result.negated = !value.negated;
    } else {
        result.form = Form::kNegation;
        result.left = &value;
    }
    return result;
}

// Blackhole's multiplier negates its operands. Wormhole's can only multiply by -1, which `add` sees to.
Sfpi::Term Sfpi::term(Value& value) {
    return value.form == Form::kNegation && !datapath_.wormhole ? Term{value.left, true} : Term{&value, false};
}

Value& Sfpi::multiply_add(Value& result, Term a, Term b, Term c) {
    Instruction mad = instruction(encode(SFPMAD));
    mad.mode = (a.negated != b.negated) | c.negated << 1;
    mad.a = &ready(*a.value), mad.b = &ready(*b.value), mad.c = &ready(*c.value);
    return emit(mad, result);
}

// SFPADDI and SFPMULI overwrite their operand, so one that is still needed is copied first.
Value& Sfpi::with_immediate(Opcode opcode, Value& constant, Value& other, bool keeps_other) {
    Instruction immediate = instruction(encode(opcode, constant.lanes[0] >> 16 << 8));
    immediate.c = &ready(other);
    spend(keeps_other || other.alias);
    return emit(immediate, make());
}

Value& Sfpi::multiply(const Step& step, Value& left, Value& right) {
    const bool feeds_sum = step.feeds == Action::kAdd;
    if (!feeds_sum && is_immediate(left)) return with_immediate(SFPMULI, left, right, step.keeps_d);
    if (!feeds_sum && is_immediate(right)) return with_immediate(SFPMULI, right, left, step.keeps_c);
    const Term a = term(left), b = term(right);
    Value& product = make();
    product.form = Form::kProduct;
    product.left = a.value, product.right = b.value, product.negated = a.negated != b.negated;
    if (!feeds_sum) ready(product);
    return product;
}

Value& Sfpi::add(const Step& step, Value& left, Value& right) {
    const std::pair<Value*, Value*> orders[] = {{&left, &right}, {&right, &left}};
    for (const auto& [first, second] : orders) {
        if (first->form == Form::kProduct)
            return multiply_add(make(), {first->left, first->negated}, {first->right, false}, term(*second));
    }
    for (const auto& [first, second] : orders) {
        if (first->form == Form::kNegation)
            return multiply_add(make(), {&values_.constant_register(kMinusOneRegister), false}, {first->left, false},
                                term(*second));
    }
    if (is_immediate(left)) return with_immediate(SFPADDI, left, right, step.keeps_d);
    if (is_immediate(right)) return with_immediate(SFPADDI, right, left, step.keeps_c);
    return multiply_add(make(), {&values_.constant_register(kOneRegister), false}, {&left, false}, {&right, false});
}

Value& Sfpi::operate(const Step& step, uint32_t word, Value& c, Value& d) {
    const bool adds_constant = word >> 24 == static_cast<uint32_t>(SFPIADD) && d.form == Form::kConstant;
    if (adds_constant) {
        const uint32_t addend = word & 2 ? -d.lanes[0] : d.lanes[0];
        if (fits_12_bits(addend)) word = encode(SFPIADD, (addend & 0xFFF) << 12 | 5);
    }
    Instruction operation = instruction(word);
    const Opcode opcode = operation.opcode;
    if (opcode == SFPMUL24) operation.a = &ready(c);
    if (operation.reads & kReadsC) operation.c = &ready(c);
    if (operation.reads & kReadsB || (opcode == SFP_STOCH_RND && step.d)) operation.b = &ready(d);

    // Most instructions put their result in place of VD, so a value that is still needed is copied first.
    const bool needs_c = step.keeps_c || c.alias, needs_d = step.keeps_d || d.alias;
    const bool is_logic = opcode == SFPAND || opcode == SFPOR;
    if (opcode == SFPSWAP) {
        spend((step.keeps_c && !c.alias) + (step.keeps_d && !d.alias));
        operation.other_result = other_result_ = &make();
    } else if (operation.reads & kReadsB && operation.part == Part::kSimple && opcode != SFPARECIP &&
               (datapath_.wormhole || !is_logic)) {
        const bool commutes = is_logic || opcode == SFPXOR || (opcode == SFPIADD && !(operation.mode & 2));
        spend(needs_d && (needs_c || !commutes));
    }
    return emit(operation, make());
}

Value& Sfpi::read_register(uint32_t index) {
    if (index >= kWritableRegisters) return values_.constant_register(index);
    require_not_recording("l_reg");
    sequencer_.drain();
    datapath_.tell_registers(1 << index, false);
    Value& value = make();
    value.storage() = datapath_.registers[index];
    return *(latest_ = &value);
}

// A constant register is written from LReg 0.
void Sfpi::write_register(uint32_t index, Value& value) {
    require_not_recording("l_reg or a programmable constant");
    const Register& source = ready(value);
    sequencer_.drain();
    Register& target = datapath_.registers[index < kWritableRegisters ? index : 0];
    blend(datapath_.enabled(), source.lanes, target.lanes, target.lanes);
    target.ready = source.ready;
    datapath_.tell_written(&target);
    if (index >= kWritableRegisters) sequencer_.issue(instruction(encode(SFPCONFIG, index << 4)));
}

}  // namespace xbench::tensix::vector
