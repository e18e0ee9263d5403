#include "tensix/vector/sequencer.h"

#include <algorithm>
#include <utility>

namespace xbench::tensix::vector {

using enum Opcode;

void Sequencer::issue(const Instruction& instruction) {
    if (recording()) datapath_.tell_set(kFirstReplaySlot + replay->next_slot(), instruction.word);
    if (!recording() || replay->record(instruction.word, &instruction)) return run(instruction);
    // It does not run, but SFPI pads after it as if it did.
    if (instruction.slow) all_ready_ = instruction.result->ready = clock_ + 2;
    pass_cycle(nullptr);
}

Cycle Sequencer::operands_ready(const Instruction& instruction) const {
    const uint8_t reads = instruction.reads;
    if (all_ready_ <= clock_ || reads & kReadsAll) return all_ready_;
    return std::max({reads & kReadsA ? instruction.a->ready : 0, reads & kReadsB ? instruction.b->ready : 0,
                     reads & kReadsC ? instruction.c->ready : 0});
}

// Blackhole waits for the multiplier. Wormhole does not, and would read the register's old value.
void Sequencer::require_spacing(const Instruction& instruction) {
    const uint8_t reads = instruction.reads;
    if (unfinished_ &&
        ((reads & kReadsA && instruction.a == unfinished_) || (reads & kReadsB && instruction.b == unfinished_) ||
         (reads & kReadsC && instruction.c == unfinished_))) {
        throw Mistake(text("reads LReg ", unfinished_ - datapath_.registers.data(),
                           " right after the multiplier was given it to write. Wormhole does not wait for that: put an "
                           "SFPNOP between the two"));
    }
    const bool multiplies = instruction.part == Part::kMultiplier && instruction.opcode != SFPNOP;
    const bool is_direct = !(instruction.mode & 8);
    unfinished_ = multiplies && is_direct && instruction.predicated ? instruction.result : nullptr;
}

void Sequencer::run(const Instruction& instruction) {
    if (datapath_.wormhole) require_spacing(instruction);
    if (datapath_.keep_as_template(instruction))
        return run(decode(encode(SFPNOP), datapath_.registers, datapath_.wormhole));
    ++instructions_;
    const Cycle ready = instruction.part == Part::kIdle ? 0 : std::max(unblocked_, operands_ready(instruction));
    datapath_.tell_operands(instruction);
    while (clock_ < ready) pass_cycle(nullptr);
    if (instruction.slow) all_ready_ = instruction.result->ready = clock_ + 2;
    if (instruction.blocks()) unblocked_ = clock_ + 2;
    if (instruction.opcode == SFPLOAD || instruction.opcode == SFPSTORE || instruction.opcode == SFPLOADMACRO)
        return transfer(instruction);
    start(instruction);
}

void Sequencer::transfer(Instruction instruction) {
    instruction.immediate = datapath_.dst.take_address(instruction);
    if (instruction.opcode != SFPLOADMACRO) return start(instruction);
    instruction.destination = instruction.destination % 4 + (instruction.word & 1) * 4;
    instruction.result = &datapath_.registers[instruction.destination];
    pass_cycle(&instruction);
    schedule(instruction);
}

void Sequencer::start(const Instruction& instruction) {
    if (overlapping()) return pass_cycle(&instruction);
    datapath_.execute(instruction);
    ++clock_;
}

// One cycle, in which the issued instruction, if any, runs beside those that are due.
void Sequencer::pass_cycle(const Instruction* issued) {
    ++clock_;
    if (!issued && !overlapping()) return;
    const auto execute = [&](const Instruction& instruction) {
        datapath_.execute_for(clock_ + instruction.slow, instruction);
    };
    const Scheduled* simple = nullptr;
    bool displaced = false, counts_instructions = false;
    for (const Scheduled& waiting : scheduled_) {
        counts_instructions |= waiting.counts_instructions;
        if (waiting.delay) continue;
        displaced |= issued && issued->part == waiting.part;
        if (waiting.part == Part::kSimple)
            simple = &waiting;
        else
            execute(waiting.instruction);
    }
    if (issued && !displaced) execute(*issued);
    // Last, because it alone can change which lanes are enabled.
    if (simple) execute(simple->instruction);
    datapath_.deliver(clock_);

    std::erase_if(scheduled_, [](const Scheduled& waiting) { return !waiting.delay; });
    if (issued || !counts_instructions) {
        for (Scheduled& waiting : scheduled_) --waiting.delay;
    }
}

void Sequencer::drain() {
    for (uint32_t i = 0; i < kDelays + 2 && overlapping(); ++i) {
        const bool stuck = std::ranges::any_of(scheduled_, &Scheduled::counts_instructions) &&
                           std::ranges::all_of(scheduled_, &Scheduled::delay);
        if (stuck && !datapath_.owes_results()) return;
        pass_cycle(nullptr);
    }
}

// A sequence has a byte for each part: three bits choose the instruction, three its delay, and two its registers.
void Sequencer::schedule(const Instruction& load) {
    const MacroSetup& setup = datapath_.macros;
    datapath_.tell_read(kFirstSequence + (load.word >> 22 & 3), setup.sequences[load.word >> 22 & 3]);
    datapath_.tell_read(kMacroSwitches, setup.options);
    for (uint32_t i = 0; i < kMacroParts; ++i) {
        const Part part = static_cast<Part>(i);
        const uint32_t bits = setup.sequences[load.word >> 22 & 3] >> 8 * i & 0xFF, delay = bits >> 3 & 7;
        if (!(bits & 7)) continue;
        std::erase_if(scheduled_, [&](const Scheduled& other) { return other.part == part && other.delay == delay; });
        scheduled_.push_back({from_sequence(load, part, bits), part, delay, (setup.options >> (8 + i) & 1) != 0});
        datapath_.tell_operands(scheduled_.back().instruction);
    }
}

Instruction Sequencer::from_sequence(const Instruction& load, Part part, uint32_t bits) {
    constexpr uint32_t kUsesMacroRegister = 0x40, kOtherOperand = 0x80;
    const MacroSetup& setup = datapath_.macros;
    RegisterFile& registers = datapath_.registers;
    const uint32_t choice = bits & 7;
    if (choice >= 4) datapath_.tell_read(kFirstTemplate + choice - 4, setup.templates[choice - 4]);
    const uint32_t word = choice >= 4 ? setup.templates[choice - 4] : encode(choice == 3 ? SFPSTORE : SFPNOP);
    Instruction instruction = decode(word >> 24 ? word : encode(SFPNOP), registers, datapath_.wormhole);
    if (choice == 1 || (part == Part::kStore && instruction.part != part))
        throw Mistake("SFPLOADMACRO's sequence is not a valid one. Has the function's init been called?");
    if (instruction.part != part) return decode(encode(SFPNOP), registers, datapath_.wormhole);

    Register* const chosen = bits & kUsesMacroRegister ? &registers[kMacroRegister] : load.result;
    if (part == Part::kStore) {
        if (bits & kUsesMacroRegister || !(bits & kOtherOperand)) instruction.b = chosen;
        instruction.mode = setup.options >> (4 + (load.word >> 22 & 3)) & 1 ? load.mode : setup.options & 15;
        instruction.immediate = load.immediate;
        return instruction;
    }
    if (bits & kOtherOperand)
        instruction.b = load.result;
    else
        instruction.c = instruction.other_result = load.result;
    instruction.result = chosen;
    return instruction;
}

}  // namespace xbench::tensix::vector
