// RV32IM instructions in the form that the interpreter runs, and what each one computes.
#pragma once

#include <cstdint>

#include "abi.h"

namespace xbench::riscv {

constexpr int32_t as_signed(uint32_t value) { return static_cast<int32_t>(value); }

// RISC-V defines division by zero and its one overflow. In 64 bits that overflow cannot happen.
constexpr uint32_t divide(int64_t a, int64_t b) { return b ? static_cast<uint32_t>(a / b) : ~0u; }
constexpr uint32_t remainder(int64_t a, int64_t b) { return static_cast<uint32_t>(b ? a % b : a); }

// Each table gives a name and an expression of the operands `a` and `b`. The interpreter and the search for endless
// loops both expand them, so they cannot disagree.

// These have a second form, NameI, whose `b` is the immediate.
#define XBENCH_ALU_OPS(X)               \
    X(Add, a + b)                       \
    X(Slt, as_signed(a) < as_signed(b)) \
    X(Sltu, a < b)                      \
    X(Xor, a ^ b)                       \
    X(Or, a | b)                        \
    X(And, a& b)                        \
    X(Sll, a << (b & 31))               \
    X(Srl, a >> (b & 31))               \
    X(Sra, as_signed(a) >> (b & 31))    \
    X(Sub, a - b)

#define XBENCH_MULTIPLY_OPS(X)                          \
    X(Mul, a* b)                                        \
    X(Mulh, int64_t{as_signed(a)} * as_signed(b) >> 32) \
    X(Mulhsu, int64_t{as_signed(a)} * int64_t{b} >> 32) \
    X(Mulhu, uint64_t{a} * b >> 32)                     \
    X(Div, divide(as_signed(a), as_signed(b)))          \
    X(Divu, b ? a / b : ~0u)                            \
    X(Rem, remainder(as_signed(a), as_signed(b)))       \
    X(Remu, b ? a % b : a)

#define XBENCH_BRANCH_OPS(X)             \
    X(Beq, a == b)                       \
    X(Bne, a != b)                       \
    X(Blt, as_signed(a) < as_signed(b))  \
    X(Bge, as_signed(a) >= as_signed(b)) \
    X(Bltu, a < b)                       \
    X(Bgeu, a >= b)

// These give the type in memory.
#define XBENCH_LOAD_OPS(X) X(Lb, int8_t) X(Lh, int16_t) X(Lw, uint32_t) X(Lbu, uint8_t) X(Lhu, uint16_t)
#define XBENCH_STORE_OPS(X) X(Sb, uint8_t) X(Sh, uint16_t) X(Sw, uint32_t)

#define XBENCH_NAME(name, ...) name,
#define XBENCH_IMMEDIATE_NAME(name, ...) name##I,
// clang-format off
enum class Op : uint8_t {
    XBENCH_ALU_OPS(XBENCH_NAME)
    XBENCH_MULTIPLY_OPS(XBENCH_NAME)
    XBENCH_ALU_OPS(XBENCH_IMMEDIATE_NAME)
    XBENCH_BRANCH_OPS(XBENCH_NAME)
    XBENCH_LOAD_OPS(XBENCH_NAME)
    XBENCH_STORE_OPS(XBENCH_NAME)
    Push, Jal, Jalr, Vector, Trap, Illegal
};
// clang-format on
#undef XBENCH_NAME
#undef XBENCH_IMMEDIATE_NAME

constexpr uint8_t kRa = 1, kSp = 2, kA0 = 10;
// Results for x0 go to a register that nothing reads, so that no instruction has to test for it.
constexpr uint8_t kDiscard = 32;
constexpr int kRegisters = 33;

// `lui`, `auipc` and `fence` become AddI. An operand that an instruction lacks is x0, and a result is kDiscard.
struct Instruction {
    Op op = Op::Illegal;
    uint8_t rd = kDiscard, rs1 = 0, rs2 = 0;
    // Of a branch or Jal: how many instructions away its target is. Of a trap: its second word. Of a push: what it
    // pushes.
    int32_t imm = 0;
    uint8_t stall = 0;           // cycles beyond the first; a load pays them unless it reads the processor's own RAM
    bool ram_stall : 1 = false;  // a load that takes a cycle more when it does
    bool polls : 1 = false;      // a load whose value is all that its loop waits for, or a store that fetches for one
    bool fenced : 1 = false;     // a fence, or a load that polls in a loop with one
    bool steers : 1 = false;     // a load whose value soon decides a branch, or is returned
    bool is_filler : 1 = false;  // the second word of a trap or a step
    abi::Trap trap = {};

    bool is_arithmetic() const { return op <= Op::SubI; }
    bool is_branch() const { return op >= Op::Beq && op <= Op::Bgeu; }
    bool is_load() const { return op >= Op::Lb && op <= Op::Lhu; }
    bool is_store() const { return op >= Op::Sb && op <= Op::Sw; }
    bool is(abi::Trap which) const { return op == Op::Trap && trap == which; }
    bool bounds_aside() const { return is(abi::Trap::kStepAside) || is(abi::Trap::kStepBack); }
    bool takes_time() const { return op != Op::Trap && op != Op::Vector && !is_filler; }
    bool reads(uint8_t reg) const { return rs1 == reg || rs2 == reg; }
};

#define XBENCH_CASE(name, expression) \
    case Op::name:                    \
        return static_cast<uint32_t>(expression);
#define XBENCH_IMMEDIATE_CASE(name, expression) \
    case Op::name##I:                           \
        b = instruction.imm;                    \
        return static_cast<uint32_t>(expression);
#define XBENCH_EXTEND_CASE(name, type) XBENCH_CASE(name, static_cast<type>(a))
#define XBENCH_SIZE_CASE(name, type) XBENCH_CASE(name, sizeof(type))

// An arithmetic result, whether a branch is taken, or what a load makes of the bytes `a`.
inline uint32_t evaluate(const Instruction& instruction, uint32_t a, uint32_t b = 0) {
    switch (instruction.op) {
        XBENCH_ALU_OPS(XBENCH_CASE)
        XBENCH_MULTIPLY_OPS(XBENCH_CASE)
        XBENCH_ALU_OPS(XBENCH_IMMEDIATE_CASE)
        XBENCH_BRANCH_OPS(XBENCH_CASE)
        XBENCH_LOAD_OPS(XBENCH_EXTEND_CASE)
        default:
            return 0;
    }
}

inline uint32_t access_bytes(const Instruction& instruction) {
    switch (instruction.op) {
        XBENCH_LOAD_OPS(XBENCH_SIZE_CASE)
        XBENCH_STORE_OPS(XBENCH_SIZE_CASE)
        default:
            return 0;
    }
}

#undef XBENCH_CASE
#undef XBENCH_IMMEDIATE_CASE
#undef XBENCH_EXTEND_CASE
#undef XBENCH_SIZE_CASE

}  // namespace xbench::riscv
