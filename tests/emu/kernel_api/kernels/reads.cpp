// Each way to read. Pages 1, 9 and 17 share a DRAM bank.
#include "harness.h"

uint32_t offset_of(uint32_t page) { return dram().get_noc_addr(page); }

void plain() {
    noc_async_read(dram().get_noc_addr(1), slot(0), kPage);
    noc_async_read<kPage>(dram().get_noc_addr(2, 64), slot(1), 8);
    noc_async_read_one_packet(l1().get_noc_addr(3), slot(2), kPage);
    noc_async_read(get_noc_addr(filled(3, 4)), slot(4), kPage);
    noc_async_read_page(5, dram(), slot(5));
    noc_async_read_tile(6, InterleavedAddrGen<true>{dram_address(), kPage}, slot(6));
    noc_async_read_shard(1, sharded(), slot(7));
    noc_async_read_barrier();
    expect(holds(slot(0), 1) && holds(slot(1), 2, 2, 16) && !holds(slot(1), 2, 3, 16) && holds(slot(2), 3));
    expect(holds(slot(4), 4) && holds(slot(5), 5) && holds(slot(6), 6));
    expect(holds(slot(7), 1) && holds(slot(10), 10));

    noc_async_read(get_noc_addr(MEM_ZEROS_BASE), slot(0), MEM_ZEROS_SIZE);
    while (!ncrisc_noc_reads_flushed(noc_index));
    invalidate_l1_cache();
    expect(words(slot(0))[1] == 0 && words(slot(1))[kWords - 1] == 0 && holds(slot(2), 3));
}

void with_state() {
    noc_async_read_one_packet_set_state(dram().get_noc_addr(1), kPage);
    noc_async_read_one_packet_with_state(offset_of(9), slot(0));
    noc_async_read_one_packet_with_state<false>(offset_of(17), slot(1));
    noc_async_read_inc_num_issued(1);
    noc_async_read_set_state(dram().get_noc_addr(2));
    noc_async_read_with_state(offset_of(10), slot(2), 2 * kPage);
    noc_async_read_barrier();
    expect(holds(slot(0), 9) && holds(slot(1), 17) && holds(slot(2), 10) && holds(slot(3), 18));
}

void with_transaction_ids() {
    reset_noc_trid_barrier_counter();
    noc_async_read_one_packet_set_state<true>(dram().get_noc_addr(3), kPage, 2);
    for (uint32_t trid : {1, 2}) {
        noc_async_read_set_trid(trid);
        noc_async_read_one_packet_with_state_with_trid(offset_of(3), trid * kPage, slot(trid), trid);
    }
    noc_async_read_barrier_with_trid(1);
    expect(holds(slot(1), 11));
    while (!ncrisc_noc_read_with_transaction_id_flushed(noc_index, 2));
    expect(holds(slot(2), 19));
    noc_async_read_set_trid(0);
    noc_async_read_barrier();
}

void low_level() {
    while (!noc_cmd_buf_ready(noc_index, read_cmd_buf));
    ncrisc_noc_fast_read(noc_index, read_cmd_buf, dram().get_noc_addr(12), slot(0), kPage);
    ncrisc_noc_fast_read_any_len(noc_index, read_cmd_buf, dram().get_noc_addr(13), slot(1), kPage);
    noc_async_full_barrier();
    expect(holds(slot(0), 12) && holds(slot(1), 13));
}

void test() {
    if (me() != 0) return;
    plain();
    with_state();
    with_transaction_ids();
    low_level();
}
