// Brings one operand, a step at a time, to a row or a column of cores. The first core reads it and multicasts it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "common/multicast.h"

// A step is kRows x kColumns tiles. It uses semaphores kSemaphore and kSemaphore + 1, and the first seven runtime args.
template <uint32_t kCb, uint32_t kRows, uint32_t kColumns, uint32_t kSemaphore>
class Stream {
public:
    explicit Stream(bool sends) : sends_(sends) {
        if (sends_) noc_semaphore_set(word(arrived_), 1);
    }

    // `tile_address(row, column)` gives the NoC address of one of the step's tiles.
    template <typename TileAddress>
    void step(TileAddress tile_address) {
        cb_reserve_back(kCb, kTiles);
        if (sends_) {
            read(tile_address);
            if (receivers_.cores) send();
        } else {
            receive();
        }
        cb_push_back(kCb, kTiles);
    }

private:
    static constexpr uint32_t kTiles = kRows * kColumns;

    static volatile tt_l1_ptr uint32_t* word(uint32_t address) {
        return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address);
    }

    template <typename TileAddress>
    void read(TileAddress tile_address) const {
        uint32_t to = get_write_ptr(kCb);
        for (uint32_t row = 0; row < kRows; ++row) {
            for (uint32_t column = 0; column < kColumns; ++column, to += get_tile_size(kCb)) {
                noc_async_read(tile_address(row, column), to, get_tile_size(kCb));
            }
        }
        noc_async_read_barrier();
    }

    // Every core's CB is at the same address and has made the same calls, so the write pointers agree.
    void send() const {
        noc_semaphore_wait(word(ready_), receivers_.cores);
        noc_semaphore_set(word(ready_), 0);
        const uint32_t tiles = get_write_ptr(kCb);
        noc_async_write_multicast(tiles, receivers_.multicast_address(tiles), kTiles * get_tile_size(kCb),
                                  receivers_.cores, /*linked=*/true);
        noc_semaphore_set_multicast(arrived_, receivers_.multicast_address(arrived_), receivers_.cores);
        noc_async_writes_flushed();
    }

    void receive() const {
        noc_semaphore_set(word(arrived_), 0);
        noc_semaphore_inc(senders_ready_, 1);
        noc_semaphore_wait(word(arrived_), 1);
    }

    const bool sends_;
    const uint32_t ready_ = get_semaphore(kSemaphore);  // on the sender: how many receivers have room
    const uint32_t arrived_ = get_semaphore(kSemaphore + 1);
    const uint64_t senders_ready_ = get_noc_addr(get_arg_val<uint32_t>(0), get_arg_val<uint32_t>(1), ready_);
    const Rectangle receivers_ = Rectangle::from_args(2);
};
