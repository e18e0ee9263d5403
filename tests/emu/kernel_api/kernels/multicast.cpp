// Multicasts and semaphores, as free functions. Core 0 sends.
#include "harness.h"

void send() {
    noc_async_write_multicast(filled(0, 30), cores_from(1, slot(4)), kPage, 2, true);
    noc_async_write_multicast_one_packet(filled(1, 31), cores_from(1, slot(5)), kPage, 2);
    noc_async_write_multicast_loopback_src(filled(2, 32), cores_from(0, slot(6)), kPage, 3);
    noc_async_write_barrier();

    noc_semaphore_set(words(get_semaphore(1)), 7);
    noc_semaphore_set_multicast(get_semaphore(1), cores_from(1, get_semaphore(2)), 2);
    noc_semaphore_set_multicast_loopback_src(get_semaphore(1), cores_from(0, get_semaphore(3)), 3);
    noc_semaphore_set_remote(get_semaphore(1), on(2, get_semaphore(4)));
    noc_async_write_barrier();
    noc_semaphore_inc(on(1, get_semaphore(5)), 10);
    while (!ncrisc_noc_nonposted_atomics_flushed(noc_index));
}

uint32_t value(uint32_t semaphore) { return *words(get_semaphore(semaphore)); }

void test() {
    filled(4, 0);
    meet();
    if (me() == 0) send();
    noc_semaphore_wait(words(get_semaphore(3)), 7);
    wait_for_sync_register_value(get_semaphore(3), 7);
    expect(holds(slot(6), 32));
    expect(me() == 0 ? holds(slot(4), 0) : holds(slot(4), 30) && holds(slot(5), 31));
    meet();
    expect(value(2) == (me() == 0 ? 0 : 7) && value(4) == (me() == 2 ? 7 : 0));
    expect(value(5) == (me() == 1 ? 110 : 100));
}
