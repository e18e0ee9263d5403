#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_unary/eltwise_unary.h"
#include "common/tiles.h"

#ifdef TRISC_MATH
inline void borrow() {
    TTI_SFPLOADI(0, 0, 0x4000);  // 2.0
    TTI_SFPCONFIG(0, 11, 0);     // BUG
#if !WITH_BUG
    TTI_SFPLOADI(0, 0, 0xBF80);  // -1.0
    TTI_SFPCONFIG(0, 11, 0);
#endif
}
inline void negate() {
    for (int row = 0; row < 8; ++row) {
        sfpi::dst_reg[0] = sfpi::vFloat(sfpi::dst_reg[0]) * sfpi::vConstNeg1;  // BUG
        sfpi::dst_reg++;
    }
}
#endif

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_init(0);
    MATH(SFPU_UNARY_INIT(unused));
    for (uint32_t page = 0; page < PAGES; ++page) {
        take(0);
        MATH(borrow());
        MATH(_llk_math_eltwise_unary_sfpu_params_(negate, 0, VectorMode::RC));
        emit(16);
    }
}
