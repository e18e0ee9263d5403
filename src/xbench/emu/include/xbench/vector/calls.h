// Brackets a call of one of the compute API's vector functions or inits, for the check of what each sets and reads.
#pragma once

#include "xbench/trap.h"

namespace xbench::vector {

// `kThreads` has a bit for each thread that does the work. The others get no trap, so their empty loops still vanish.
template <uint32_t kThreads, abi::VectorCall kKind, uint32_t kInit, uint32_t... kOptions>
struct Call {
    static constexpr bool kIsHere = kThreads >> COMPILE_FOR_TRISC & 1;

    XBENCH_API Call() {
        if constexpr (kIsHere) {
            (trap<Trap::kVectorOption>(kOptions & 0xFFFF, kOptions >> 16), ...);
            trap<Trap::kVectorCall>(kKind, kInit);
        }
    }
    XBENCH_API ~Call() {
        if constexpr (kIsHere) trap<Trap::kVectorCallEnd>();
    }
};

}  // namespace xbench::vector
