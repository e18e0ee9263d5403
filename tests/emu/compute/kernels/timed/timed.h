// What the timed programs share. Each repeats its work as often as its first runtime arg says.
#pragma once

#include "api/compute/eltwise_binary.h"
#include "api/compute/experimental/fast_untilize.h"
#include "api/compute/matmul.h"
#include "api/compute/reduce.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/tilize.h"

#define SIZE(name) constexpr uint32_t name = get_named_compile_time_arg_val(#name)

constexpr uint32_t kA = 0, kB = 1, kC = 2, kOut = 16;

ALWI void offer(uint32_t cb, uint32_t pages) {
    cb_reserve_back(cb, pages);
    cb_push_back(cb, pages);
}

ALWI void drain(uint32_t cb, uint32_t pages) {
    cb_wait_front(cb, pages);
    cb_pop_front(cb, pages);
}

// Runs `work` on the tile registers, and packs the first `count` of them into pages of their own.
ALWI void produce(uint32_t cb, uint32_t count, auto work) {
    tile_regs_acquire();
    work();
    tile_regs_commit();
    cb_reserve_back(cb, count);
    tile_regs_wait();
    pack_block(0, cb, count);
    tile_regs_release();
    cb_push_back(cb, count);
}

ALWI void repeat(uint32_t out_pages, auto work) {
    for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; --left) {
        work();
        if (left > 1) drain(kOut, out_pages);
    }
}
