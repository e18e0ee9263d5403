// The vector unit's registers, and what each instruction does to them.
#pragma once

#include <vector>

#include "tensix/vector/dst_view.h"
#include "tensix/vector/flags.h"

namespace xbench::tensix::vector {

// What SFPCONFIG sets up for SFPLOADMACRO.
struct MacroSetup {
    std::array<uint32_t, 4> templates{}, sequences{};
    uint32_t options = 0;
};

class Datapath {
public:
    explicit Datapath(State& state);

    // A load's or store's `immediate` is by now its whole address.
    void execute(const Instruction& instruction);

    // While several instructions share a cycle, each must see the registers as they were. This one's results wait
    // until `deliver` is given `cycle` or a later one.
    void execute_for(Cycle cycle, const Instruction& instruction);
    void deliver(Cycle cycle);
    bool owes_results() const { return !late_.empty(); }

    // False if the instruction is one to run, and not one to keep for SFPLOADMACRO.
    bool keep_as_template(const Instruction& instruction) {
        if (instruction.destination < kFirstTemplateRegister || settings_[kNoTemplates]) return false;
        if (instruction.opcode == Opcode::SFPCONFIG || instruction.opcode == Opcode::SFPLOADMACRO) return false;
        macros.templates[instruction.destination - kFirstTemplateRegister] = instruction.word;
        tell_set(kFirstTemplate + instruction.destination - kFirstTemplateRegister, instruction.word);
        return true;
    }

    void seed(uint32_t seed);
    Mask enabled() const { return flags.enabled() & ~masked_rows_; }

    // These tell the observers which pieces of state the thread in hand uses.
    void tell_read(uint32_t piece, uint32_t value) { state_.read_piece(*dst.thread, {piece, value}); }
    void tell_set(uint32_t piece, uint32_t value) { state_.set_piece(*dst.thread, piece, value); }
    void tell_registers(uint32_t read, bool by_sfpi);  // a bit for each LReg
    void tell_operands(const Instruction& instruction) {
        const uint8_t reads = instruction.reads;
        uint32_t read = (reads & kReadsA ? bit_of(instruction.a) : 0) | (reads & kReadsB ? bit_of(instruction.b) : 0) |
                        (reads & kReadsC ? bit_of(instruction.c) : 0);
        if (reads & kReadsAll) read |= table_registers(instruction);
        read &= (kRegisterPieces | kConstantPieces) & ~dst.thread->told.reads;
        if (read) tell_registers(read, !instruction.predicated);
    }
    void tell_written(const Register* target) {
        if (bit_of(target) & kRegisterPieces & ~dst.thread->told.writes) tell_first_write(target - registers.data());
    }

    const bool wormhole;
    RegisterFile registers;
    Decoder decoded{registers, wormhole};
    Flags flags;
    DstView dst;
    MacroSetup macros;

private:
    // The bits of LaneConfig.
    enum Setting {
        kNoTemplates = 1,
        kWithIndices,
        kLoadsIndices,
        kNoStores,
        kNoLoads,
        kOddLoads,
        kOddStores,
        kReversed
    };
    static constexpr uint32_t kFirstRowMask = 12, kOfSwaps = 1 << kWithIndices | 1 << kReversed;

    struct Late {
        Cycle cycle;
        Register* target;
        Mask lanes;
        Lanes values;
    };

    // 0 for a value of SFPI's, which is no LReg.
    uint32_t bit_of(const Register* operand) const {
        const uintptr_t offset = reinterpret_cast<uintptr_t>(operand) - reinterpret_cast<uintptr_t>(registers.data());
        return offset < sizeof(registers) ? 1u << static_cast<uint32_t>(offset) / sizeof(Register) : 0;
    }
    static uint32_t table_registers(const Instruction& instruction) {
        return instruction.opcode == Opcode::SFPLUT ? 0x07 : instruction.opcode == Opcode::SFPLUTFP32 ? 0x77 : 0;
    }
    void tell_first_write(uint32_t index);

    void write(Register* target, const Lanes& values, Mask lanes);
    void multiply(const Instruction& instruction, Mask lanes);
    void calculate(const Instruction& instruction, Mask lanes);
    void set_flags(const Instruction& instruction, const Lanes& result, Mask lanes);
    void load(const Instruction& instruction, Mask lanes);
    void store(const Instruction& instruction, Mask lanes);
    void swap(const Instruction& instruction, Mask lanes);
    void transpose(Mask lanes);
    void shuffle(const Instruction& instruction, Mask lanes);
    void configure(const Instruction& instruction);
    void read_configuration(const Instruction& instruction, Mask lanes);
    void advance_random(Mask lanes);

    State& state_;
    Lanes random_{};
    Lanes rotated_{};  // the operand of the latest SFPSHFT2 that rotated
    Lanes lane_configuration_{};
    std::array<Mask, 16> settings_{};  // the lanes that have each bit of it set
    Mask masked_rows_ = 0;
    Cycle due_ = 0;  // of the instruction in hand, or 0 if it takes effect at once
    std::vector<Late> late_;
};

}  // namespace xbench::tensix::vector
