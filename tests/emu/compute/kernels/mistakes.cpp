// A correct kernel, until its first arg picks one mistake. A comment marks the line that each is reported on.
#include "api/compute/common.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/matmul.h"
#include "api/compute/reduce.h"
#include "api/compute/tilize.h"

enum Mistake {
    none,
    no_startup,
    no_init,
    wrong_init,
    stale_format,
    stale_pack_format,
    wrong_block,
    no_vector_init,
    no_reduce_uninit,
    no_tilize_uninit,
    no_acquire,
    no_commit,
    no_wait,
    no_release,
    past_capacity,
    changed_after_pack,
    never_committed,
    no_cb_wait,
    past_wait,
    past_reserve,
    past_the_end,
    undeclared,
};

// All hold four bfloat16 tiles, but for kWide's float32. Nothing fills kEmpty, and a tensor backs kBacked.
constexpr uint32_t kIn = 0, kWide = 1, kEmpty = 2, kBacked = 3, kOut = 16;

void kernel_main() {
    const uint32_t mistake = get_arg_val<uint32_t>(0);
    const uint32_t capacity = get_arg_val<uint32_t>(1);
    for (uint32_t cb : {kIn, kWide}) {
        cb_reserve_back(cb, 4);
        cb_push_back(cb, 4);
        cb_wait_front(cb, 2);
    }
    cb_reserve_back(kOut, 2);

    if (mistake != no_startup) compute_kernel_hw_startup(kIn, kIn, kOut);
    if (mistake == wrong_init) mul_init(kIn, kIn);
    if (mistake != wrong_init && mistake != no_init) add_init(kIn, kIn);  // no_startup
    if (mistake != no_acquire) tile_regs_acquire();
    add_tiles(kIn, kIn, 0, 1, 0);                                      // no_init wrong_init no_acquire
    add_tiles(kIn, kIn, 0, 1, capacity - (mistake != past_capacity));  // past_capacity
    add_tiles(kIn, kIn, 0, mistake == past_wait ? 2 : 1, 0);           // past_wait
    add_tiles(kIn, mistake == no_cb_wait ? kEmpty : kIn, 0, 0, 0);     // no_cb_wait
    add_tiles(kIn, kBacked, 0, mistake == past_the_end ? 4 : 3, 0);    // past_the_end
    add_tiles(kIn, mistake == undeclared ? 9 : kIn, 0, 0, 0);          // undeclared
    reconfig_data_format_srcb(mistake == stale_format ? kWide : kIn, kWide);
    add_tiles(kIn, kWide, 0, 0, 0);  // stale_format
    reconfig_data_format_srcb(kIn);
    matmul_block_init(kIn, kIn, 0, mistake == wrong_block ? 1 : 2, 1, 1);
    matmul_block(kIn, kIn, 0, 0, 0, 0, 2, 1, 1);  // wrong_block
    if (mistake != no_vector_init) exp_tile_init();
    exp_tile(0);  // no_vector_init
    tile_regs_commit();
    if (mistake != no_wait) tile_regs_wait();
    if (mistake == stale_pack_format) pack_reconfig_data_format(kWide);
    pack_tile(0, kOut);                                         // no_wait stale_pack_format
    pack_tile<true>(0, kOut, mistake == past_reserve ? 2 : 1);  // past_reserve
    tile_regs_release();

    reduce_init<PoolType::SUM, ReduceDim::REDUCE_COL>(kIn, kIn, kOut);
    if (mistake != no_reduce_uninit) reduce_uninit();
    copy_init(kIn);
    acquire_dst();
    copy_tile(kIn, 0, 0);
    pack_tile<true>(0, kOut, 0);                               // no_reduce_uninit
    copy_tile(kIn, 1, mistake == changed_after_pack ? 0 : 1);  // changed_after_pack
    release_dst();

    tilize_init(kIn, 2, kOut);
    tilize_block(kIn, 2, kOut);
    if (mistake != no_tilize_uninit) tilize_uninit(kIn, kOut);
    copy_init(kIn);  // no_tilize_uninit

    for (uint32_t i = 0; i < 3; ++i) {
        tile_regs_acquire();  // no_release
        copy_tile(kIn, 0, 0);
        if (mistake != no_commit) tile_regs_commit();
        tile_regs_wait();
        pack_tile<true>(0, kOut, 0);  // no_commit
        if (mistake != no_release) tile_regs_release();
    }
    cb_pop_front(kBacked, 4);  // which needs no wait
    if (mistake == never_committed) tile_regs_wait();
}
