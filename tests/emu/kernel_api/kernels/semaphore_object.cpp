// Multicasts and semaphores of the object API. Core 0 sends.
#include "api/core_local_mem.h"
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/endpoints.h"
#include "api/dataflow/noc_semaphore.h"
#include "harness.h"

constexpr auto kLoopback = NocOptions::MCAST_INCL_SRC;

void send(const Noc& noc) {
    const uint32_t y = row_y();
    const CoreLocalMem<uint32_t> first(filled(0, 30)), second(filled(1, 31));
    noc.async_write_multicast(first, MulticastEndpoint{}, kPage, 2, {}, {start_x(1), y, end_x(1), y, slot(4)});
    noc.async_write_multicast<kLoopback>(second, CircularBuffer(kScratchCb), kPage, 3, {},
                                         {start_x(0), y, end_x(0), y, 5 * kPage});
    noc.async_write_barrier();

    Semaphore<> source(1);
    source.set(7);
    source.set_multicast(noc, start_x(1), y, end_x(1), y, 2);
    source.relay_multicast<kLoopback>(noc, Semaphore<>(3), start_x(0), y, end_x(0), y, 3);
    source.relay_unicast(noc, Semaphore<>(4), x_of(2), y);
    noc.async_write_barrier();
    Semaphore<>(5).up(noc, x_of(1), y, 10);
    noc.async_atomic_barrier();
}

void test() {
    if (me() == 0) send(Noc(noc_index));
    Semaphore<>(3).wait(7);
    Semaphore<>(1).wait_min(6);
    expect(holds(slot(5), 31) && (me() == 0 || holds(slot(4), 30)));
    meet();
    expect(Semaphore<>(4).value() == (me() == 2 ? 7 : 0));
    Semaphore<> counter(5);
    counter.up(3);
    counter.down(100);
    expect(counter.value() == (me() == 1 ? 13 : 3));
    expect(MulticastEndpoint{}.get_noc_multicast_addr(1, 2, 3, 4, 64, 0) == get_noc_multicast_addr(1, 2, 3, 4, 64));
}
