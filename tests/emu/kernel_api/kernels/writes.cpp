// Each way to write to one place.
#include "harness.h"

void plain() {
    noc_async_write(filled(0, 50), dram().get_noc_addr(0), kPage);
    noc_async_write_one_packet(filled(1, 51), on(1, slot(1)), kPage);
    noc_async_write_page(2, l1(), filled(2, 52));
    noc_async_write_page(3, dram(), filled(3, 53), 16);
    noc_async_write_tile(4, dram(), filled(4, 54));
    noc_async_writes_flushed();
    for (uint32_t page = 0; page < 4; ++page) filled(page, 60 + page);
    noc_async_write_shard(2, sharded(), slot(0));
    noc_async_write_barrier();
    expect(is_at(dram().get_noc_addr(0), 50) && is_at(on(1, slot(1)), 51) && is_at(l1().get_noc_addr(2), 52));
    expect(is_at(dram().get_noc_addr(3), 53, 4) && !is_at(dram().get_noc_addr(3), 53, 5));
    expect(is_at(dram().get_noc_addr(4), 54) && is_at(sharded().get_noc_addr(11), 63));
}

void with_state() {
    noc_async_write_one_packet_set_state(on(1, 0), kPage);
    noc_async_write_one_packet_with_state(filled(0, 70), slot(5));
    noc_async_write_set_state(on(2, 0));
    noc_async_write_with_state(filled(1, 71), slot(5), kPage);
    while (!ncrisc_noc_nonposted_writes_sent(noc_index));
    while (!ncrisc_noc_nonposted_writes_flushed(noc_index));
    expect(is_at(on(1, slot(5)), 70) && is_at(on(2, slot(5)), 71));
}

void with_transaction_ids() {
    noc_async_write_one_packet_with_trid(filled(0, 80), on(1, slot(6)), kPage, 1);
    noc_async_write_one_packet_with_trid_set_state(on(2, 0));
    noc_async_write_one_packet_with_trid_with_state(filled(1, 81), slot(6), kPage, 2);
    noc_async_write_set_trid(3);
    noc_async_write(filled(2, 82), on(1, slot(7)), kPage);
    noc_async_write_flushed_with_trid(1);
    filled(0, 0);
    noc_async_write_barrier_with_trid(1);
    noc_async_write_barrier_with_trid(2);
    while (!ncrisc_noc_nonposted_write_with_transaction_id_sent(noc_index, 3));
    while (!ncrisc_noc_nonposted_write_with_transaction_id_flushed(noc_index, 3));
    expect(is_at(on(1, slot(6)), 80) && is_at(on(2, slot(6)), 81) && is_at(on(1, slot(7)), 82));
    noc_async_write_set_trid(0);
    noc_async_write_barrier();
}

void posted_and_low_level() {
    noc_async_write_one_packet<true, true>(filled(0, 90), on(1, slot(8)), kPage);
    noc_async_posted_writes_flushed();
    expect(ncrisc_noc_posted_writes_sent(noc_index));
    // Once these two are acknowledged, the posted write ahead of them on the same channel has arrived too.
    const uint32_t vc = NOC_UNICAST_WRITE_VC;
    ncrisc_noc_fast_write(noc_index, write_cmd_buf, filled(1, 91), on(1, slot(9)), kPage, vc, false, false, 1, true);
    ncrisc_noc_fast_write_any_len(noc_index, write_cmd_buf, filled(2, 92), on(1, slot(10)), kPage, vc, false, false, 1,
                                  true);
    noc_async_write_barrier();
    expect(is_at(on(1, slot(8)), 90) && is_at(on(1, slot(9)), 91) && is_at(on(1, slot(10)), 92));
}

void test() {
    if (me() != 0) return;
    plain();
    with_state();
    with_transaction_ids();
    posted_and_low_level();
}
