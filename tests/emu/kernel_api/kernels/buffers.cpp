// Circular buffers, as free functions and as objects.
#include "api/core_local_mem.h"
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_buffer.h"
#include "harness.h"

void free_functions() {
    static_assert(get_tile_size(kTileCb) == 1088 && get_dataformat(kTileCb) == DataFormat::Bfp8_b);
    expect(get_tile_size(kFifoCb) == 4096 && get_dataformat(kFifoCb) == DataFormat::UInt32);
    expect(get_tile_hw(kTileCb) == 1024 && get_tile_num_faces(kTileCb) == 4 && unpack_tile_r_dim[kTileCb] == 32);
    const LocalCBInterface& fifo = get_local_cb_interface(kFifoCb);
    const uint32_t base = get_write_ptr(kFifoCb);
    expect(fifo.fifo_page_size == kPage && fifo.fifo_num_pages == 4 && fifo.fifo_limit == base + fifo.fifo_size);
    expect(cb_pages_reservable_at_back(kFifoCb, 4) && !cb_pages_available_at_front(kFifoCb, 1));
    for (uint32_t turn = 0; turn < 4; ++turn) {
        cb_reserve_back(kFifoCb, 2);
        expect(get_write_ptr(kFifoCb) == base + turn % 2 * 2 * kPage);
        cb_push_back(kFifoCb, 2);
        expect(!cb_pages_reservable_at_back(kFifoCb, 3) && cb_pages_available_at_front(kFifoCb, 2));
        cb_wait_front(kFifoCb, 2);
        expect(get_read_ptr(kFifoCb) == base + turn % 2 * 2 * kPage);
        cb_pop_front(kFifoCb, 2);
    }
}

void objects() {
    CircularBuffer cb(kFifoCb);
    DataflowBuffer dfb(kFifoCb);
    const uint32_t base = cb.get_write_ptr();
    expect(cb.get_cb_id() == kFifoCb && dfb.get_id() == kFifoCb && cb.get_dataformat() == DataFormat::UInt32);
    expect(cb.get_tile_size() == 4096 && cb.get_tile_hw() == 1024 && dfb.get_tile_num_faces() == 4);
    expect(dfb.get_tile_r_dim() == 32 && dfb.get_tile_c_dim() == 32 && dfb.get_face_r_dim() == 16);
    expect(dfb.get_entry_size() == kPage && dfb.get_stride_size() == kPage);
    expect(dfb.get_total_num_entries() == 4 && dfb.get_local_num_entries() == 4);
    expect(dfb.get_total_size_bytes() == 4 * kPage && dfb.get_local_size_bytes() == 4 * kPage);

    cb.reserve_back(1);
    {
        auto all = cb.scoped_lock();
        auto entry = dfb.scoped_write_lock();
        entry.get_ptr()[3] = 77;
    }
    cb.push_back(1);
    expect(dfb.get_write_ptr() == base + kPage && dfb.pages_available_at_front(1) && !cb.pages_reservable_at_back(4));
    dfb.wait_front(1);
    expect(dfb.scoped_read_lock().get_ptr<uint16_t>()[6] == 77);
    dfb.pop_front(1);
    expect(cb.get_read_ptr() == base + kPage);

    dfb.evil_set_write_ptr(base + 3 * kPage);
    dfb.evil_set_read_ptr(base + 3 * kPage);
    dfb.reserve_back(1);
    dfb.push_back(1);
    cb.wait_front(1);
    cb.pop_front(1);
    expect(dfb.get_write_ptr() == base && dfb.get_read_ptr() == base);
    dfb.finish();
}

void local_memory() {
    CoreLocalMem<volatile uint32_t> page(filled(0, 3));
    auto lock = page.scoped_lock(kWords);
    auto cursor = page + 4;
    expect(*cursor++ == 3004 && *++cursor == 3006 && (cursor - 1)[2] == 3007 && cursor - page == 6);
    cursor -= 2;
    expect(*cursor-- == 3004 && *--cursor == 3002 && cursor > page && cursor != page && bool(cursor));
    expect(cursor.get_address() == slot(0) + 8 && cursor.get_unsafe_ptr() == words(slot(0) + 8));
}

void test() {
    free_functions();
    objects();
    local_memory();
}
