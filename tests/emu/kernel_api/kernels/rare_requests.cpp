// What the simulators cannot run: multicast increments, and inline writes to L1 that multicast or keep state.
#include "api/semaphore.h"
#include "harness.h"

void test() {
    for (uint32_t number = 0; number < 3; ++number) *words(slot(number)) = 0x1111'1111;
    meet();
    if (me() == 0) {
        noc_inline_dw_write_set_state<false, true>(on(1, slot(0)), 0xAAAA'BBBB, 0xF);
        noc_inline_dw_write_with_state(0);  // xbench: unchecked inline_write
        const uint32_t v = 0xCCCC'DDDD, to = slot(1);
        noc_inline_dw_write_with_state<true, true, false, false, true>(v, to);  // xbench: unchecked inline_write
        const uint32_t third = NOC_XY_ENCODING(x_of(2), row_y());
        noc_inline_dw_write_with_state<false, true, false, true>(0, third);  // xbench: unchecked inline_write
        // Blackhole's library counts one answer to this, however many cores it has.
        noc_inline_mcast_dw_write(cores_from(2, slot(2)), 13, 0xF, noc_index, NOC_MULTICAST_WRITE_VC, 0, 1);
        noc_semaphore_inc_multicast(cores_from(1, get_semaphore(5)), 2, 2);
        Semaphore<>(5).inc_multicast(Noc(), start_x(1), row_y(), end_x(1), row_y(), 10, 2);
        noc_async_full_barrier();
    }
    meet();
    expect(*words(slot(2)) == (me() == 2 ? 13 : 0x1111'1111));
    expect(Semaphore<>(5).value() == (me() == 0 ? 100 : 112));
    if (me() == 1) expect(*words(slot(0)) == 0xAAAA'BBBB && *words(slot(1)) == 0xCCCC'DDDD);
    if (me() == 2) expect(*words(slot(0)) == 0x1111'1111 && *words(slot(1)) == 0xCCCC'DDDD);
}
