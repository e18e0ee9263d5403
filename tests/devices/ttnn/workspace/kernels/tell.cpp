// Stores the values of the expressions in WORDS at the address in common arg 0. PACKER chooses the compute thread.
#ifdef COMPILE_FOR_TRISC
#include "api/compute/common.h"
#endif

#ifdef __OPTIMIZE_SIZE__
constexpr uint32_t kForSize = 1;
#else
constexpr uint32_t kForSize = 0;
#endif

template <typename... Words>
void tell(Words... words) {
    auto* to = reinterpret_cast<volatile uint32_t*>(get_common_arg_val<uint32_t>(0));
    ((*to++ = static_cast<uint32_t>(words)), ...);
}

void kernel_main() {
#if !defined(COMPILE_FOR_TRISC) || (defined(TRISC_UNPACK) && !PACKER) || (defined(TRISC_PACK) && PACKER)
    tell(WORDS);
#endif
}
