// Correct ways to fill CB 1 that a simple-minded check would reject. The first arg picks one.
#include "api/compute/common.h"
#include "api/compute/tile_move_copy.h"

enum Idiom {
    a_branch_for_each_thread,
    math_a_turn_ahead,
    no_reserve,
    in_place,
    a_pointer_moved_by_hand,
    adding_to_pushed_pages,
    past_the_reserve,
    past_the_wait,
    a_pop_of_what_a_later_push_shows,
    a_last_pop_of_nothing
};

// Tensors back kIn and kOut.
constexpr uint32_t kIn = 0, kBetween = 1, kSignal = 2, kOut = 16, kTiles = 4;

void load(uint32_t cb, uint32_t tile) {
    tile_regs_acquire();
    copy_tile(cb, tile, 0);
    tile_regs_commit();
}

void store(uint32_t cb, uint32_t tile) {
    tile_regs_wait();
    pack_tile<true>(0, cb, tile);
    tile_regs_release();
}

void copy(uint32_t from, uint32_t to) {
    for (uint32_t tile = 0; tile < kTiles; ++tile) load(from, tile), store(to, tile);
}

void kernel_main() {
    const uint32_t idiom = get_arg_val<uint32_t>(0);
    compute_kernel_hw_startup(kIn, kOut);
    copy_init(kIn);
    if (idiom != no_reserve) cb_reserve_back(kBetween, idiom == past_the_reserve ? 1 : kTiles);
    if (idiom == a_pop_of_what_a_later_push_shows) cb_push_back(kSignal, 1);

    if (idiom == a_branch_for_each_thread) {
        for (uint32_t tile = 0; tile < kTiles; ++tile) {
#if defined(TRISC_UNPACK)
            copy_tile(kIn, tile, 0);
#elif defined(TRISC_MATH)
            load(kIn, 0);
#elif defined(TRISC_PACK)
            store(kBetween, tile);
#endif
        }
    } else if (idiom == math_a_turn_ahead) {
        load(kIn, 0);
        for (uint32_t tile = 1; tile < kTiles; ++tile) {
            tile_regs_acquire();
            store(kBetween, tile - 1);
            copy_tile(kIn, tile, 0);
            tile_regs_commit();
        }
        store(kBetween, kTiles - 1);
    } else if (idiom == a_pointer_moved_by_hand) {
        for (uint32_t tile = 0; tile < kTiles; ++tile) {
            load(kIn, tile), store(kBetween, 0);
            PACK(get_local_cb_interface(kBetween).fifo_wr_ptr += get_local_cb_interface(kBetween).fifo_page_size);
        }
        PACK(get_local_cb_interface(kBetween).fifo_wr_ptr -= get_local_cb_interface(kBetween).fifo_size);
    } else {
        copy(kIn, kBetween);
    }
    cb_push_back(kBetween, kTiles);

    for (uint32_t tile = 0; idiom == in_place && tile < kTiles; ++tile) {
        cb_wait_front(kBetween, 1);
        cb_reserve_back(kBetween, 1);
        load(kBetween, 0);
        cb_pop_front(kBetween, 1);
        store(kBetween, 0);
        cb_push_back(kBetween, 1);
    }
    if (idiom == adding_to_pushed_pages) {
        cb_reserve_back(kSignal, 1), cb_push_back(kSignal, 1), cb_wait_front(kSignal, 1);
        pack_reconfig_l1_acc(true);
        for (uint32_t tile = 0; tile < kTiles; ++tile) tile_regs_acquire(), tile_regs_commit(), store(kBetween, tile);
        pack_reconfig_l1_acc(false);
        cb_pop_front(kBetween, kTiles), cb_reserve_back(kBetween, kTiles), cb_push_back(kBetween, kTiles);
    }
    cb_wait_front(kBetween, idiom == past_the_wait ? 1 : kTiles);
    copy(kBetween, kOut);
    if (idiom == a_pop_of_what_a_later_push_shows || idiom == a_last_pop_of_nothing) cb_pop_front(kSignal, 1);
    if (idiom == a_pop_of_what_a_later_push_shows)
        cb_reserve_back(kSignal, 1), cb_push_back(kSignal, 1), cb_wait_front(kSignal, 1);
}
