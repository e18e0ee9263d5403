#include "api/compute/eltwise_unary/negative.h"
#include "common/tiles.h"
#include "thread_bugs/variants.h"

using ckernel::ThreadId;

#ifndef TRISC_UNPACK
#include "sfpi.h"

// An address mode that moves no counter. Wormhole's instructions reach only four.
#ifdef ARCH_WORMHOLE
constexpr uint32_t kStill = ADDR_MOD_3;
#else
constexpr uint32_t kStill = ADDR_MOD_7;
#endif

// Loads a row of register 0 and stores it again, with none of the LLK's stalls.
inline void rewrite(uint32_t first_row) {
    TT_SETC16(DEST_TARGET_REG_CFG_MATH_Offset_ADDR32, first_row);
    TTI_SFPLOAD(p_sfpu::LREG0, 0, kStill, 0);
    TTI_SFPSTORE(p_sfpu::LREG0, 0, kStill, 0);
}
#endif

inline void await_mail(ThreadId sender) { [[maybe_unused]] const uint32_t word = mailbox_read(sender); }

uint32_t tile_count() {
    uint32_t count = PAGES;
    if (is(value_on_unpack_alone)) {
        UNPACK(count = read_tile_value(kControl, 0, 0));  // BUG value_on_unpack_alone
        MATH(if (is_fixed(value_on_unpack_alone)) count = read_tile_value(kControl, 0, 0));
        PACK(if (is_fixed(value_on_unpack_alone)) count = read_tile_value(kControl, 0, 0));
    }
    MATH(if (is_wrong(value_on_math_alone)) count = read_tile_value(kControl, 0, 0));  // BUG value_on_math_alone
    if (is_fixed(value_on_math_alone)) count = read_tile_value(kControl, 0, 0);
    if (is(address_not_on_pack)) {
        if (COMPILE_FOR_TRISC != 2 || !is_wrong(address_not_on_pack))
            get_tile_address(kControl, 0);  // BUG address_not_on_pack
        count = read_tile_value(kControl, 0, 0);
    }
    if (is(values_in_another_order)) {
        const bool is_first = COMPILE_FOR_TRISC == 1 && is_wrong(values_in_another_order);
        if (is_first) count = read_tile_value(kControl, 0, 0);  // BUG values_in_another_order
        const uint32_t skipped = read_tile_value(kControl, 0, 1);
        if (!is_first) count = read_tile_value(kControl, 0, 0);
        count -= skipped;
    }
    if (is(mail_to_the_wrong_thread)) {
        const auto to = is_wrong(mail_to_the_wrong_thread) ? ThreadId::MathThreadId : ThreadId::PackThreadId;
        UNPACK(mailbox_write(to, count));                      // BUG mail_to_the_wrong_thread
        PACK(count = mailbox_read(ThreadId::UnpackThreadId));  // BUG mail_to_the_wrong_thread
        static_cast<void>(to);
    }
    if (is(mail_for_two_of_three) || is(a_word_too_many))
        count = mailbox_read(ThreadId::BriscThreadId);  // BUG mail_for_two_of_three
    if (is(read_pointer_on_pack)) {
        uint32_t address = get_tile_address(kControl, 0);
        PACK(if (is_wrong(read_pointer_on_pack)) address = get_local_cb_interface(kControl).fifo_rd_ptr << 4);
        count = *reinterpret_cast<volatile uint32_t*>(address);  // BUG read_pointer_on_pack
    }
    return count;
}

// The unpack thread looks at its mailbox only when a push tells it to.
void mail_before_a_push() {
    const uint32_t words = is_wrong(more_words_than_fit) ? 12 : 4;
    PACK(for (uint32_t word = 0; word < words; ++word) mailbox_write(ThreadId::UnpackThreadId, word));
    cb_reserve_back(kBetween, 1), cb_push_back(kBetween, 1), cb_wait_front(kBetween, 1);
    for (uint32_t word = 0; word < words; ++word) {
        UNPACK(await_mail(ThreadId::PackThreadId));  // BUG more_words_than_fit
    }
}

#ifdef TRISC_PACK
void pack_with_vector_work() {
    const uint32_t row = ckernel::packer::get_packer_dest_offset();
    if (is_wrong(vector_before_the_wait)) rewrite(row);  // BUG vector_before_the_wait
    tile_regs_wait();
    if (!is_wrong(vector_past_the_wait)) TTI_STALLWAIT(p_stall::STALL_SFPU, p_stall::MATH);
    rewrite(row);  // BUG vector_past_the_wait vector_on_two_threads
    if (is_wrong(stall_for_the_wrong_unit)) {
        TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::MATH);
    } else {
        TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU);
    }
    pack_tile(0, kOut);  // BUG stall_for_the_wrong_unit
    if (is_fixed(vector_after_the_pack)) TTI_STALLWAIT(p_stall::STALL_SFPU, p_stall::PACK);
    if (is(vector_after_the_pack)) rewrite(row);  // BUG vector_after_the_pack
    tile_regs_release();
    if (is_fixed(vector_on_two_threads)) t6_semaphore_post(semaphore::FPU_SFPU);
}
#endif

void copy_with_vector_work(uint32_t page) {
    take(kIn);
    if (is_fixed(vector_on_two_threads) && page) {
        MATH(t6_semaphore_wait_on_zero<p_stall::STALL_SYNC>(semaphore::FPU_SFPU));
        MATH(t6_semaphore_get(semaphore::FPU_SFPU));
    }
    if (is(vector_on_two_threads)) negative_tile(0), negative_tile(0);  // BUG vector_on_two_threads
    tile_regs_commit();
    cb_reserve_back(kOut, 1);
    PACK(pack_with_vector_work());
    cb_push_back(kOut, 1);
}

// The steps of tile_regs_commit and tile_regs_release, by hand.
void copy_with_own_handover() {
    take(kIn);
#ifdef TRISC_MATH
    if (!is_wrong(commit_with_no_stall)) TTI_STALLWAIT(p_stall::STALL_SYNC, p_stall::MATH);
    t6_semaphore_post(semaphore::MATH_PACK);  // BUG commit_with_no_stall
    ckernel::math::dest_section_flip();
#endif
    cb_reserve_back(kOut, 1);
    tile_regs_wait();
    pack_tile(0, kOut);
#ifdef TRISC_PACK
    if (!is_wrong(release_with_no_stall)) TTI_STALLWAIT(p_stall::STALL_SYNC, p_stall::PACK);
    t6_semaphore_get(semaphore::MATH_PACK);  // BUG release_with_no_stall
    ckernel::packer::flip_packer_dest_offset_id();
    ckernel::packer::select_packer_dest_registers<DST_SYNC_MODE>();
#endif
    cb_push_back(kOut, 1);
}

// A page that has been pushed and waited for is packed again, and a semaphore tells the unpack thread of it.
void copy_in_place() {
    cb_reserve_back(kBetween, 2), cb_push_back(kBetween, 2), cb_wait_front(kBetween, 2);
    PACK(t6_semaphore_init(semaphore::PACK_DONE, 0, 1));
    cb_pop_front(kBetween, 2), cb_reserve_back(kBetween, 2), cb_push_back(kBetween, 2), cb_wait_front(kBetween, 2);
    for (uint32_t page = 0; page < PAGES; ++page) {
        take(kIn);
        tile_regs_commit(), tile_regs_wait();
        pack_tile<true>(0, kBetween, 0);  // BUG post_before_the_pack_ends
        PACK(if (is_fixed(post_before_the_pack_ends)) TTI_STALLWAIT(p_stall::STALL_SYNC, p_stall::PACK));
        PACK(t6_semaphore_post(semaphore::PACK_DONE));
        tile_regs_release();
        UNPACK(t6_semaphore_wait_on_zero<p_stall::STALL_SYNC>(semaphore::PACK_DONE));
        UNPACK(t6_semaphore_get(semaphore::PACK_DONE));
        tile_regs_acquire();
        copy_tile(kBetween, 0, 0);
        emit(kOut);
    }
}

// The first of two pages is dropped.
void copy_through_own_cb() {
    tile_regs_acquire();
    emit(kBetween);
    if (!is_wrong(pop_overtakes_own_push)) cb_wait_front(kBetween, 1);
    cb_pop_front(kBetween, 1);  // BUG pop_overtakes_own_push
    take(kIn), emit(kBetween);
    take(kBetween), emit(kOut);
}

// Each tile is the sum of itself and zeros.
void copy_as_a_sum(uint32_t page) {
    const bool goes_on = is_wrong(accumulation_left_on) ? page >= 2 : is_wrong(accumulation_on_a_fresh_page) && page;
    cb_reserve_back(kOut, 1);
    for (uint32_t term = 0; term < 2; ++term) {
        term ? take(kIn) : tile_regs_acquire();
        tile_regs_commit(), tile_regs_wait();
        pack_reconfig_l1_acc(term || goes_on);
        pack_tile<true>(0, kOut, 0);  // BUG accumulation_left_on accumulation_on_a_fresh_page
        tile_regs_release();
    }
    cb_push_back(kOut, 1);
}

void kernel_main() {
    const uint32_t variant = get_arg_val<uint32_t>(0);
    compute_kernel_hw_startup(kIn, kOut);
    copy_init(kIn);
    negative_tile_init();
    cb_wait_front(kControl, 1);
    const uint32_t count = tile_count();
    if (is(more_words_than_fit)) mail_before_a_push();
    if (is(post_before_the_pack_ends)) return copy_in_place();
    UNPACK(if (is_fixed(second_consumer) || is_fixed(wait_after_the_output)) await_mail(ThreadId::BriscThreadId));
    for (uint32_t page = 0; page < count; ++page) {
        if (variant >= vector_after_the_pack && variant <= vector_on_two_threads) {
            copy_with_vector_work(page);
        } else if (is(commit_with_no_stall) || is(release_with_no_stall)) {
            copy_with_own_handover();
        } else if (is(pop_overtakes_own_push)) {
            copy_through_own_cb();
        } else if (is(accumulation_left_on) || is(accumulation_on_a_fresh_page)) {
            copy_as_a_sum(page);
        } else {
            take(kIn), emit(kOut);
        }
    }
    if (is(wait_after_the_output)) cb_pop_front(kControl, 1);  // BUG wait_after_the_output
}
