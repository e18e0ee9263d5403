// Writes of one word from a register.
#include "api/dataflow/endpoints.h"
#include "harness.h"

void test() {
    for (uint32_t number = 0; number < 2; ++number) *words(slot(number)) = 0;
    meet();
    if (me() == 0) {
        noc_inline_dw_write<InlineWriteDst::L1>(on(1, slot(0)), 11);
        Noc().inline_dw_write<NocOptions::INLINE_L1>(UnicastEndpoint{}, 12, {x_of(1), row_y(), slot(1)});
        noc_async_write_barrier();
    }
    meet();
    invalidate_l1_cache();
    if (me() == 1) expect(*words(slot(0)) == 11 && *words(slot(1)) == 12);
}
