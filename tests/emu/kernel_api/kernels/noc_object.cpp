// Unicast transfers of the object API, between each kind of end.
#include "api/core_local_mem.h"
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_buffer.h"
#include "api/dataflow/endpoints.h"
#include "api/dataflow/noc.h"
#include "api/tensor/noc_traits.h"
#include "harness.h"

constexpr auto kPlain = NocOptions::DEFAULT, kTagged = NocOptions::TXN_ID;
CoreLocalMem<uint32_t> at(uint32_t address) { return address; }

void reads(const Noc& noc) {
    const auto tensor = dram();
    const auto shards = sharded();
    noc.async_read(tensor, CircularBuffer(kScratchCb), kPage, {.page_id = 1}, {});
    noc.async_read(PageView(tensor), DataflowBuffer(kScratchCb), 64, {2, 64}, {.offset_bytes = kPage});
    noc.async_read(ShardView(shards), at(slot(2)), kPage, {.shard_id = 1, .offset_bytes = kPage}, {});
    noc.async_read(AbstractTensorAccessorWrapper(shards), at(slot(3)), kPage, {.page_id = 5}, {});
    for (const auto& page : tensor.pages(6, 7)) noc.async_read(page, at(slot(4)), kPage, {}, {});
    noc.async_read(AllocatorBank<AllocatorBankType::DRAM>{}, at(slot(5)), kPage, {7, dram_address()}, {});
    noc.async_read(PrecomposedUnicastEndpoint{}, UnicastEndpoint{}, kPage, {l1().get_noc_addr(8)}, {.addr = slot(6)});
    noc.async_read_barrier();
    expect(holds(slot(0), 1) && holds(slot(1), 2, 16, 16) && holds(slot(2), 4) && holds(slot(3), 5));
    expect(holds(slot(4), 6) && holds(slot(5), 7) && holds(slot(6), 8));

    noc.set_async_read_state<kPlain, kPage>(tensor, kPage, {.page_id = 1});
    noc.async_read_with_state<kPlain, kPage>(tensor, at(slot(0)), 0, {.page_id = 9}, {});
    noc.set_async_read_state(tensor, 0, {.page_id = 2});
    noc.async_read_with_state(tensor, at(slot(1)), kPage, {.page_id = 10}, {});
    noc.async_read<kTagged | NocOptions::CUSTOM_VC>(tensor, at(slot(2)), kPage, {11}, {}, {.vc = 2, .trid = 4});
    noc.async_read_barrier<kTagged>({.trid = 4});
    expect(holds(slot(2), 11) && noc.is_read_trid_flushed(4));
    noc_async_read_set_trid(0);
    noc.async_full_barrier();
    expect(holds(slot(0), 9) && holds(slot(1), 10));
}

void writes(const Noc& noc) {
    CircularBuffer fifo(kFifoCb);
    fifo.reserve_back(1);
    noc.async_read(dram(), fifo, kPage, {.page_id = 12}, {});
    noc.async_read_barrier();
    fifo.push_back(1);
    fifo.reserve_back(1);
    noc.async_read(dram(), fifo, kPage, {.page_id = 13}, {});
    noc.async_read_barrier();
    fifo.wait_front(1);
    noc.async_write(fifo, l1(), kPage, {}, {.page_id = 0});
    noc.async_write(use<CircularBuffer::AddrSelector::WRITE_PTR>(fifo), sharded(), kPage, {}, {.page_id = 17});
    noc.async_writes_flushed();
    fifo.pop_front(1);
    DataflowBuffer(kFifoCb).write_barrier(noc);
    expect(is_at(l1().get_noc_addr(0), 12) && is_at(sharded().get_noc_addr(17), 13));

    const UnicastEndpoint peer;
    noc.async_write<NocOptions::POSTED>(at(filled(0, 40)), peer, kPage, {}, {x_of(1), row_y(), slot(0)});
    noc.async_writes_flushed<NocOptions::POSTED>();
    noc.set_async_write_state<kPlain, kPage>(peer, kPage, {x_of(1), row_y(), 0});
    noc.async_write_with_state<kPlain, kPage>(at(filled(1, 41)), peer, 0, {}, {.addr = slot(1)});
    noc.set_async_write_state(peer, 0, {x_of(2), row_y(), 0});
    noc.async_write_with_state(at(filled(2, 42)), peer, kPage, {}, {.addr = slot(2)});
    noc.async_write<kTagged>(at(filled(3, 43)), dram(), kPage, {}, {.page_id = 3}, {.trid = 5});
    noc.async_write_barrier<kTagged>({.trid = 5});
    expect(is_at(dram().get_noc_addr(3), 43));
    noc_async_write_set_trid(0);
    noc.async_write_barrier();
    expect(is_at(on(1, slot(0)), 40) && is_at(on(1, slot(1)), 41) && is_at(on(2, slot(2)), 42));
    expect(peer.get_noc_unicast_addr(x_of(1), row_y(), 64, noc_index) == on(1, 64));
}

void zeros(const Noc& noc) {
    for (uint32_t number = 0; number < 6; ++number) filled(number, 1);
    noc.async_write_zeros(at(slot(0)), 5 * kPage);
    noc.write_zeros_l1_barrier();
    for (uint32_t number = 0; number < 5; ++number) expect(words(slot(number))[kWords - 1] == 0);
    expect(holds(slot(5), 1));
    noc.async_write_zeros(dram(), 64, {.page_id = 15, .offset_bytes = 64}, at(slot(0)));
    noc.write_zeros_dram_barrier();
    expect(is_at(dram().get_noc_addr(15), 15, 16) && words(slot(31))[31] == 0 && words(slot(31))[32] == 15032);
}

void test() {
    if (me() != 0) return;
    const Noc noc;
    expect(noc.get_noc_id() == noc_index && noc.is_local_bank(x_of(0), row_y()) && !noc.is_local_addr(on(1, 0)));
    expect(has_flag(kTagged | NocOptions::POSTED, kTagged) && !has_flag(kPlain, kTagged));
    reads(noc);
    writes(noc);
    zeros(noc);
}
