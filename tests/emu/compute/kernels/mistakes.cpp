// A correct kernel, until its first arg picks one mistake. A comment marks the line that each is reported on.
#include "api/compute/common.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/matmul.h"
#include "api/compute/pack_untilize.h"
#include "api/compute/reduce.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/tilize.h"
#include "api/compute/transpose.h"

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
    vector_under_old_mask,
    no_tilize_uninit,
    no_transpose_init,
    stale_transpose_init,
    other_dimension,
    no_pack_untilize_uninit,
    stale_faces,
    no_acquire,
    idle_commit,
    idle_release,
    no_commit,
    no_wait,
    no_release,
    past_capacity,
    changed_after_pack,
    never_committed,
    early_pop,
    no_cb_wait,
    past_wait,
    small_page,
    past_reserve,
    past_the_end,
    undeclared,
};

// All hold four bfloat16 tiles, but for kWide's float32. Nothing fills kEmpty, and a tensor backs kBacked.
// Another backs kShort, whose tiles are eight rows high. kSmall's one page has 64 bytes.
constexpr uint32_t kIn = 0, kWide = 1, kEmpty = 2, kBacked = 3, kShort = 4, kSmall = 5, kOut = 16;

void kernel_main() {
    const uint32_t mistake = get_arg_val<uint32_t>(0);
    const uint32_t capacity = get_arg_val<uint32_t>(1);
    for (uint32_t cb : {kIn, kWide}) {
        cb_reserve_back(cb, 2);
        cb_push_back(cb, 2);
        cb_wait_front(cb, 2);
    }
    if (mistake == past_reserve) cb_push_back(kOut, 2);
    cb_reserve_back(kOut, 2);

    if (mistake != no_startup) compute_kernel_hw_startup(kIn, kIn, kOut);
    if (mistake == wrong_init) mul_init(kIn, kIn);
    if (mistake != wrong_init && mistake != no_init) add_init(kIn, kIn);
    if (mistake != no_acquire) tile_regs_acquire();
    add_tiles(kIn, kIn, 0, 1, 0);                                      // no_startup no_init wrong_init no_acquire
    add_tiles(kIn, kIn, 0, 1, capacity - (mistake != past_capacity));  // past_capacity
    add_tiles(kIn, kIn, 0, mistake == past_wait ? 2 : 1, 0);           // past_wait
    add_tiles(kIn, mistake == no_cb_wait ? kEmpty : kIn, 0, 0, 0);     // no_cb_wait
    add_tiles(kIn, kBacked, 0, mistake == past_the_end ? 4 : 3, 0);    // past_the_end
    add_tiles(kIn, mistake == undeclared ? 9 : kIn, 0, 0, 0);          // undeclared
    if (mistake == small_page) {
        cb_push_back(kSmall, 1), cb_wait_front(kSmall, 1);
        add_tiles(kIn, kSmall, 0, 0, 0);  // small_page
    }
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
    if (mistake == other_dimension) {
        tile_regs_acquire();
        reduce_tile<PoolType::SUM, ReduceDim::REDUCE_SCALAR>(kIn, kIn, 0, 0, 0);  // other_dimension
        tile_regs_commit();
        tile_regs_wait();
        tile_regs_release();
    }
    if (mistake == vector_under_old_mask) {
        acquire_dst();
        reduce_tile<PoolType::SUM, ReduceDim::REDUCE_COL>(kIn, kIn, 0, 0, 0);
        pack_tile<true>(0, kOut, 0);
        release_dst();
    }
    if (mistake != no_reduce_uninit && mistake != vector_under_old_mask) reduce_uninit();
    copy_init(kIn);
    if (mistake == vector_under_old_mask) exp_tile_init();
    acquire_dst();
    copy_tile(kIn, 0, 0);
    if (mistake == vector_under_old_mask) exp_tile(0);
    pack_tile<true>(0, kOut, 0);                               // no_reduce_uninit vector_under_old_mask
    copy_tile(kIn, 1, mistake == changed_after_pack ? 0 : 1);  // changed_after_pack
    release_dst();

    tile_regs_acquire();
    if (mistake != no_transpose_init) transpose_init(kIn);
    transpose_tile(kIn, 0, 0);  // no_transpose_init
    if (mistake != stale_transpose_init) copy_init(kIn);
    copy_tile(kIn, 0, 0);  // stale_transpose_init
    if (mistake != stale_faces) reconfig_full_operand_srca(kShort);
    copy_init(kShort);
    copy_tile(kShort, 0, 1);  // stale_faces
    reconfig_full_operand_srca(kIn);
    tile_regs_commit();
    tile_regs_wait();
    tile_regs_release();

    pack_untilize_init<2>(kIn, kOut);
    pack_untilize_block<2>(kIn, 1, kOut);
    if (mistake != no_pack_untilize_uninit) pack_untilize_uninit(kOut);
    tile_regs_acquire();
    tile_regs_commit();
    tile_regs_wait();
    pack_tile<true>(0, kOut, 0);  // no_pack_untilize_uninit
    tile_regs_release();

    tilize_init(kIn, 2, kOut);
    tilize_block(kIn, 2, kOut);
    if (mistake != no_tilize_uninit) tilize_uninit(kIn, kOut);
    copy_init(kIn);

    for (uint32_t i = 0; i < 3; ++i) {
        tile_regs_acquire();   // no_release
        copy_tile(kIn, 0, 0);  // no_tilize_uninit
        if (mistake != no_commit) tile_regs_commit();
        tile_regs_wait();  // no_commit
        pack_tile<true>(0, kOut, 0);
        if (mistake != no_release) tile_regs_release();
    }
    cb_pop_front(kBacked, 4);                                                     // which needs no wait
    if (mistake == early_pop) cb_pop_front(kEmpty, 1), cb_wait_front(kEmpty, 1);  // early_pop
    if (mistake == idle_commit) tile_regs_commit();                               // idle_commit
    if (mistake == idle_release) tile_regs_release();                             // idle_release
    if (mistake == never_committed) tile_regs_wait();                             // never_committed
}
