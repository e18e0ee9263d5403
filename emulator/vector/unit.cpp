#include "vector/unit.h"

#include <utility>

namespace xbench::vector {

void Unit::run(const Step& step, riscv::Hart& hart) {
    const uint32_t argument = step.constant + hart.x[step.argument];
    // Only an instruction that is written out in full is sure to follow the last one at once.
    if (step.action != Action::kIssue || step.argument) sequencer_.allow_gap();
    if (step.action == Action::kIssue) return sequencer_.issue(datapath_.decoded(argument));
    if (step.vectors_held > kWritableRegisters) {
        throw Fault(join("SFPI holds ", uint32_t{step.vectors_held},
                         " vectors at once here, and the chip has registers for ", kWritableRegisters,
                         ". Tenstorrent's compiler refuses that: keep some of them in dst_reg"));
    }
    if (step.action == Action::kSeed) return datapath_.seed(argument);
    // The stack grows down from the statics, so nothing below it is in use.
    const std::span ram(reinterpret_cast<const uint32_t*>(hart.local.ram), abi::kRamBytes / 4);
    const size_t unused = std::min<size_t>((hart.x[riscv::kSp] - abi::kRamBase) / 4, ram.size());
    hart.x[step.result] = sfpi_.run(step, hart.x, ram.subspan(unused));
}

Cycle Unit::settle() {
    if (sequencer_.clock() != settled_) sequencer_.drain();
    sequencer_.allow_gap();
    datapath_.dst.forget_tiles();
    return sequencer_.clock() - std::exchange(settled_, sequencer_.clock());
}

}  // namespace xbench::vector
