// Each case is a race among a compute kernel's threads, or else its fix. A message names the lines with its name.
#include "api/compute/common.h"
#include "api/compute/tile_move_copy.h"

using ckernel::ThreadId;

constexpr uint32_t kSpare = 0x80000, kSemaphore = 0, kMutex = 4;

volatile uint32_t* at(uint32_t address) { return reinterpret_cast<volatile uint32_t*>(address); }

inline void await_mail(ThreadId sender) { [[maybe_unused]] const uint32_t word = mailbox_read(sender); }

void kernel_main() {
    const uint32_t in = get_common_arg_val<uint32_t>(0), out = get_common_arg_val<uint32_t>(1);
    const uint32_t which = get_common_arg_val<uint32_t>(2);
    const bool fixed = get_common_arg_val<uint32_t>(3);
    uint32_t number = 0;
    const auto is_next = [&] { return which == number++; };

    compute_kernel_hw_startup(0, 1);
    copy_tile_init(0);
    cb_reserve_back(1, 1);
    cb_wait_front(0, 1);

    if (is_next()) {
        if (fixed) (void)get_tile_address(0, 0);
        MATH(*at(kSpare) = at(in)[1]);  // math_loads_a_page
        UNPACK(if (fixed) await_mail(ThreadId::MathThreadId));
        MATH(if (fixed) mailbox_write(ThreadId::UnpackThreadId, 0));
    }
    if (is_next()) {
        uint32_t value = fixed ? read_tile_value(0, 0, 2) : 0;
        PACK(if (!fixed) value = at(in)[2]);  // pack_loads_a_page
        PACK(at(kSpare)[1] = value);
    }
    if (is_next()) {
        const uint32_t tile = get_tile_address(0, 0);
        PACK(at(kSpare)[2] = at(tile)[3]);  // popped_under_a_load
        PACK(if (fixed) mailbox_write(ThreadId::UnpackThreadId, 1));
        UNPACK(if (fixed) await_mail(ThreadId::PackThreadId));
    }
    if (is_next()) {
        UNPACK(if (!fixed) mailbox_write(ThreadId::PackThreadId, 2));
        UNPACK(at(kSpare)[3] = at(in)[4]);  // mail_sent_early
        UNPACK(if (fixed) mailbox_write(ThreadId::PackThreadId, 3));
        PACK(await_mail(ThreadId::UnpackThreadId));
        PACK(at(kSpare)[4] = at(kSpare)[3]);  // mail_sent_early
    }
    if (is_next()) {
        MATH(at(kSpare)[5] = at(kSpare)[5] + 1);  // no_semaphore
        MATH(semaphore_post(kSemaphore));
        PACK(while (fixed && semaphore_read(kSemaphore) == 0){});
        PACK(at(kSpare)[6] = at(kSpare)[5]);  // no_semaphore
    }
    if (is_next()) {
        MATH(at(kSpare)[7] = at(kSpare)[7] + 1);  // only_the_stream_waits
        MATH(t6_semaphore_post(kSemaphore));
        PACK(t6_semaphore_wait_on_zero<p_stall::STALL_SYNC>(kSemaphore));
        PACK(t6_semaphore_get(kSemaphore));
        PACK(if (fixed) tensix_sync());
        PACK(at(kSpare)[8] = at(kSpare)[7]);  // only_the_stream_waits
    }
    if (is_next()) {
        if (fixed) t6_mutex_acquire(kMutex);
        tensix_sync();
        at(kSpare)[9] = at(kSpare)[9] + 1;  // no_mutex
        if (fixed) t6_mutex_release(kMutex);
    }

    tile_regs_acquire();
    copy_tile(0, 0, 0);  // store_after_the_call
    if (is_next()) {
        UNPACK(if (fixed) tensix_sync());
        UNPACK(at(in)[5] = 0);  // store_after_the_call
    }
    const bool math_stores = is_next();
    MATH(if (math_stores && fixed) at(out)[6] = 1);
    tile_regs_commit();
    MATH(if (math_stores && !fixed) at(out)[7] = 2);  // store_after_the_commit
    cb_pop_front(0, 1);

    tile_regs_wait();
    pack_tile(0, 1);  // load_after_the_call store_after_the_commit push_with_no_stall
    if (is_next()) {
        PACK(if (fixed) tensix_sync());
        PACK(at(kSpare)[10] = at(out)[8]);  // load_after_the_call
    }
    if (is_next()) {
#ifdef TRISC_PACK
        TTI_SETDMAREG(0, 1, 0, LO_16(p_gpr_pack::NUM_MSGS_RECEIVED));
        if (fixed) TTI_STALLWAIT(p_stall::STALL_THCON, p_stall::PACK);
        TT_STOREREG(p_gpr_pack::NUM_MSGS_RECEIVED,
                    reinterpret_cast<uint32_t>(get_cb_tiles_received_ptr(1)) / 4 % (1 << 18));
#endif
        tile_regs_release();
        return;
    }
    tile_regs_release();
    cb_push_back(1, 1);
}
