#include "tensix/vector/datapath.h"

#include <algorithm>
#include <bit>

#include "tensix/vector/arithmetic.h"

namespace xbench::tensix::vector {
namespace {

using enum Opcode;

constexpr uint32_t kIndirectSource = 4, kIndirectResult = 8, kIndexRegister = 7;
constexpr uint32_t kMacroOptions = 8, kRandomSource = 9, kLaneConfiguration = 15;
constexpr Lanes kZeros{};

}  // namespace

Datapath::Datapath(State& state) : wormhole(state.wormhole), dst(state), state_(state) {
    registers[8].lanes.fill(std::bit_cast<uint32_t>(0.8373f));
    registers[kOneRegister].lanes.fill(kOne);
    registers[kMinusOneRegister].lanes.fill(kSign | kOne);
    set_lanes(registers[kLaneIdRegister].lanes, [](uint32_t lane) { return 2 * lane; });
    seed(0);
}

void Datapath::seed(uint32_t seed) {
    for (uint32_t i = 0; i < 32; ++i) seed = next_random(seed);
    for (uint32_t lane = kLanes; lane--;) random_[lane] = seed = next_random(next_random(seed));
}

void Datapath::advance_random(Mask lanes) {
    Lanes next;
    set_lanes(next, [&](uint32_t i) { return next_random(random_[i]); });
    blend(lanes, next, random_, random_);
}

void Datapath::execute_for(Cycle cycle, const Instruction& instruction) {
    due_ = cycle;
    execute(instruction);
    due_ = 0;
}

void Datapath::deliver(Cycle cycle) {
    for (const Late& late : late_) {
        if (late.cycle <= cycle) blend(late.lanes, late.values, late.target->lanes, late.target->lanes);
    }
    std::erase_if(late_, [cycle](const Late& late) { return late.cycle <= cycle; });
}

void Datapath::tell_registers(uint32_t read, bool by_sfpi) {
    for (; read; read &= read - 1) {
        const uint32_t index = std::countr_zero(read);
        tell_read(by_sfpi && index == kMinusOneRegister ? uint32_t{kMinusOne} : index, registers[index].lanes[0]);
    }
}

void Datapath::tell_first_write(uint32_t index) {
    tell_set(index, 0);
    dst.thread->told.writes |= 1 << index;
    dst.thread->told.reads |= 1 << index;
}

void Datapath::write(Register* target, const Lanes& values, Mask lanes) {
    tell_written(target);
    if (due_)
        late_.push_back({due_, target, lanes, values});
    else
        blend(lanes, values, target->lanes, target->lanes);
}

void Datapath::execute(const Instruction& instruction) {
    if (instruction.opcode == SFPNOP) return;
    const Mask lanes = instruction.predicated ? enabled() : kAllLanes;
    if (instruction.opcode == SFPMAD && lanes == kAllLanes && !due_ && instruction.mode < kIndirectSource) {
        // Most of what kernels run, so it goes straight to its register.
        tell_written(instruction.result);
        return multiply_add(instruction.a->lanes, instruction.mode << 31, instruction.b->lanes, instruction.c->lanes,
                            instruction.mode >> 1 << 31, wormhole, instruction.result->lanes);
    }
    if (instruction.part == Part::kMultiplier) return multiply(instruction, lanes);
    switch (instruction.opcode) {
        case SFPLOAD:
        case SFPLOADMACRO:
            return load(instruction, lanes);
        case SFPSTORE:
            return store(instruction, enabled());
        case SFPSETCC:
            return set_flags(instruction, instruction.c->lanes, lanes);
        case SFPCOMPC:
            return flags.complement();
        case SFPENCC:
        case SFPPUSHC:
        case SFPPOPC:
            return flags.execute(instruction);
        case SFPSWAP:
            return swap(instruction, lanes);
        case SFPTRANSP:
            return transpose(lanes);
        case SFPCONFIG:
            return configure(instruction);
        case SFPSHFT2:
            return instruction.mode < 5 ? shuffle(instruction, lanes) : calculate(instruction, lanes);
        case SFPMOV:
            if (instruction.mode == 8) return read_configuration(instruction, lanes);
            return calculate(instruction, instruction.mode == 2 ? kAllLanes : lanes);
        default:
            return calculate(instruction, lanes);
    }
}

void Datapath::multiply(const Instruction& instruction, Mask lanes) {
    const Opcode opcode = instruction.opcode;
    const uint32_t mode = instruction.mode, a_sign = mode << 31, c_sign = mode >> 1 << 31;
    // Takes the lanes out of `left` that name the same register as the first of them. Mostly that is all.
    const auto next_index = [&indices = registers[kIndexRegister].lanes](Mask& left) {
        const uint32_t index = indices[std::countr_zero(left)] & 15;
        const Mask chosen = left & lanes_naming(indices, index);
        left &= ~chosen;
        return std::pair{index, chosen};
    };
    Lanes result;
    if (opcode == SFPLUT || opcode == SFPLUTFP32) {
        look_up(instruction, registers, wormhole, result);
    } else if (opcode == SFPADDI || opcode == SFPMULI) {
        Lanes immediate;
        fill(instruction.immediate << 16, immediate);
        const Lanes& c = instruction.c->lanes;
        if (opcode == SFPADDI) multiply_add(immediate, 0, registers[kOneRegister].lanes, c, c_sign, wormhole, result);
        if (opcode == SFPMULI) multiply_add(immediate, c_sign, c, kZeros, 0, wormhole, result);
    } else if (mode & kIndirectSource) {
        Register gathered;
        for (Mask left = kAllLanes; left;) {
            const auto [index, chosen] = next_index(left);
            blend(chosen, registers[index].lanes, gathered.lanes, gathered.lanes);
        }
        Instruction direct = instruction;
        direct.a = &gathered;
        direct.mode &= ~kIndirectSource;
        return multiply(direct, lanes);
    } else if (opcode == SFPMUL24) {
        evaluate(instruction, random_, result);
    } else {
        multiply_add(instruction.a->lanes, a_sign, instruction.b->lanes, instruction.c->lanes, c_sign, wormhole,
                     result);
    }
    if (!(mode & kIndirectResult) || instruction.result == &registers[kMacroRegister])
        return write(instruction.result, result, lanes);
    // A lane's index is not read again once its result is written.
    while (lanes)
        if (const auto [index, chosen] = next_index(lanes); index < kWritableRegisters)
            write(&registers[index], result, chosen);
}

void Datapath::calculate(const Instruction& instruction, Mask lanes) {
    const Opcode opcode = instruction.opcode;
    const bool compares = opcode == SFPGT || opcode == SFPLE;
    Lanes result;
    evaluate(instruction, random_, result);
    if (opcode == SFP_STOCH_RND || (opcode == SFPCAST && instruction.mode == 1)) advance_random(enabled());
    const bool has_result = instruction.result != &registers[kDiscardRegister];
    if (compares || (has_result && (opcode == SFPIADD || opcode == SFPEXEXP || opcode == SFPLZ)))
        set_flags(instruction, result, lanes);
    if (!compares || instruction.mode & 8) write(instruction.result, result, lanes);
}

void Datapath::set_flags(const Instruction& instruction, const Lanes& result, Mask lanes) {
    const uint32_t mode = instruction.mode;
    switch (instruction.opcode) {
        case SFPSETCC: {
            if (mode & 9) return flags.narrow(lanes, mode & 8 || !(instruction.immediate & 1) ? 0 : kAllLanes);
            const Mask holds = mode & 2 ? ~equal_lanes(result, kZeros) : negative_lanes(result);
            return flags.narrow(lanes, mode & 4 ? ~holds : holds);
        }
        case SFPGT:
        case SFPLE:
            if (mode & 1) flags.set(lanes, negative_lanes(result));
            if (mode & 2) flags.combine_into_top(negative_lanes(result), mode & 4);
            return;
        case SFPLZ:
            if (mode & 2) flags.set(lanes, lanes_where([&](uint32_t i) { return result[i] < 32; }));
            break;
        default:
            if (instruction.opcode == SFPIADD ? !(mode & 4) : mode & 2) flags.set(lanes, negative_lanes(result));
    }
    if (mode & 8) flags.set(lanes, ~flags.flags());
}

void Datapath::load(const Instruction& instruction, Mask lanes) {
    const uint32_t address = instruction.immediate;
    if (lane_configuration_[0] & ~kOfSwaps) tell_read(kLaneSetup, lane_configuration_[0]);
    const Mask odd = lanes & settings_[kOddLoads] & ~settings_[kNoLoads], rest = lanes & ~odd & ~settings_[kNoLoads];
    const Mask indexed =
        instruction.predicated && instruction.destination < 4 ? settings_[kWithIndices] & settings_[kLoadsIndices] : 0;
    const auto load_from = [&](uint32_t from, Mask chosen) {
        Lanes values;
        dst.load(from, instruction.mode, instruction.result->lanes, values);
        write(instruction.result, values, chosen);
        if (!indexed) return;
        set_lanes(values, [from](uint32_t lane) { return DstView::place(from, lane); });
        write(instruction.result + 4, values, chosen & indexed);
    };
    if (rest) load_from(address, rest);
    if (odd) load_from(address | 2, odd);
}

void Datapath::store(const Instruction& instruction, Mask lanes) {
    const Mask storing = lanes & ~settings_[kNoStores], odd = storing & settings_[kOddStores];
    dst.store(instruction.immediate, instruction.mode, instruction.b->lanes, storing & ~odd);
    if (odd) dst.store(instruction.immediate | 2, instruction.mode, instruction.b->lanes, odd);
}

void Datapath::swap(const Instruction& instruction, Mask lanes) {
    // By mode, the lanes in which VD gets the smaller value.
    constexpr Mask kSmaller[16] = {0,    kAllLanes, 0xFFFF,    0xFF'00FF,   0xFF00'00FF,
                                   0xFF, 0xFF00,    0xFF'0000, 0xFF00'0000, 0};
    if (instruction.predicated || settings_[kReversed]) tell_read(kLaneSetup, lane_configuration_[0]);
    const Lanes b = instruction.b->lanes, c = instruction.c->lanes;
    const Mask swaps =
        instruction.mode ? ~(lesser_lanes(c, b) ^ kSmaller[instruction.mode]) ^ settings_[kReversed] : kAllLanes;
    const auto exchange = [&](Register* first, const Lanes& x, Register* second, const Lanes& y, Mask chosen) {
        Lanes values;
        blend(swaps, y, x, values);
        write(first, values, chosen);
        blend(swaps, x, y, values);
        write(second, values, chosen);
    };
    exchange(instruction.result, b, instruction.other_result, c, lanes);
    if (!settings_[kWithIndices] || !instruction.predicated) return;
    const auto partner = [&](const Register* value) { return &registers[4 + (value - registers.data()) % 4]; };
    Register *first = partner(instruction.b), *second = partner(instruction.c);
    exchange(first, Lanes(first->lanes), second, Lanes(second->lanes), lanes & settings_[kWithIndices]);
}

void Datapath::transpose(Mask lanes) {
    std::array<Lanes, kWritableRegisters> turned;
    for (uint32_t index = 0; index < kWritableRegisters; ++index) {
        for (uint32_t row = 0; row < 4; ++row) {
            std::copy_n(&registers[(index & 4) + row].lanes[index % 4 * kRowLanes], kRowLanes,
                        &turned[index][row * kRowLanes]);
        }
    }
    for (uint32_t index = 0; index < kWritableRegisters; ++index) write(&registers[index], turned[index], lanes);
}

// SFPSHFT2's modes that move values between lanes. The first three also move four registers down by one.
void Datapath::shuffle(const Instruction& instruction, Mask lanes) {
    const uint32_t mode = instruction.mode;
    const Lanes& c = instruction.c->lanes;
    Lanes moved{};
    if (mode == 1) std::copy(registers[0].lanes.begin() + kRowLanes, registers[0].lanes.end(), moved.begin());
    if (mode == 2 || mode == 3) rotated_ = c;
    // Where Blackhole shifts in zeros, Wormhole has what the latest rotation brought round.
    const Lanes& entering = mode == 4 && !wormhole ? kZeros : rotated_;
    if (mode >= 2) set_lanes(moved, [&](uint32_t i) { return i % kRowLanes ? c[i - 1] : entering[i + kRowLanes - 1]; });
    if (mode >= 3) return write(instruction.result, moved, lanes);
    for (uint32_t index = 0; index < 3; ++index) write(&registers[index], registers[index + 1].lanes, lanes);
    write(&registers[3], moved, lanes);
}

// SFPCONFIG reads only the first row of lanes, and repeats it in the others.
void Datapath::configure(const Instruction& instruction) {
    const uint32_t mode = instruction.mode, index = instruction.destination, immediate = instruction.immediate;
    const Mask lanes = lanes_where([&](uint32_t i) {
        return flags.enabled() >> i % kRowLanes & 1 && (!(mode & 8) || immediate >> i % kRowLanes * 2 & 1);
    });
    const auto source = [&](uint32_t i) {
        return mode & 1 && index >= 4 ? immediate : registers[0].lanes[i % kRowLanes];
    };
    const auto changed = [&](uint32_t old, uint32_t i) {
        const uint32_t choices[] = {source(i), old | source(i), old & source(i), old ^ source(i)};
        return choices[mode >> 1 & 3];
    };
    Lanes values;
    if (index <= kMacroOptions && lanes) {
        const uint32_t lane = std::countr_zero(lanes);
        if (index == kMacroOptions) macros.options = changed(macros.options, lane);
        if (index < kMacroOptions) (index < 4 ? macros.templates : macros.sequences)[index % 4] = source(lane);
        index == kMacroOptions ? tell_set(kMacroSwitches, macros.options)
                               : tell_set(kFirstTemplate + index, source(lane));
    } else if (index == kLaneConfiguration) {
        set_lanes(values, [&](uint32_t i) { return changed(lane_configuration_[i], i); });
        blend(lanes, values, lane_configuration_, lane_configuration_);
        tell_set(kLaneSetup, lane_configuration_[0]);
        for (uint32_t bit = 0; bit < settings_.size(); ++bit)
            settings_[bit] = lanes_where([&](uint32_t i) -> bool { return lane_configuration_[i] >> bit & 1; });
        masked_rows_ = lanes_where(
            [&](uint32_t i) -> bool { return settings_[kFirstRowMask + i / kRowLanes] >> i % kRowLanes & 1; });
    } else if (index >= kMinusOneRegister) {
        constexpr float kDefaults[] = {-1.0f, 1 / 65536.0f, -0.67487759f, -0.34484843f};
        const uint32_t preset = std::bit_cast<uint32_t>(kDefaults[index - kMinusOneRegister]);
        set_lanes(values, [&](uint32_t i) { return mode & 1 ? preset : source(i); });
        write(&registers[index], values, lanes);
        tell_set(index, lanes & 1 ? values[0] : registers[index].lanes[0]);
    }
}

void Datapath::read_configuration(const Instruction& instruction, Mask lanes) {
    const uint32_t index = instruction.word >> 8 & 15;
    Lanes values = index == kRandomSource ? random_ : index == kLaneConfiguration ? lane_configuration_ : kZeros;
    if (index == kRandomSource) advance_random(enabled());
    if (index == kMacroOptions) values.fill(macros.options);
    if (index < kMacroOptions) values.fill((index < 4 ? macros.templates : macros.sequences)[index % 4]);
    write(instruction.result, values, lanes);
}

}  // namespace xbench::tensix::vector
