#include "ckernel.h"
#include "common/io.h"
#include "thread_bugs/variants.h"

using ckernel::mailbox_write;
using ckernel::ThreadId;

void kernel_main() {
    riscv_wait(get_arg_val<uint32_t>(2));
    if (is(mail_for_two_of_three) || is(a_word_too_many)) {
        mailbox_write(ThreadId::UnpackThreadId, PAGES);
        if (is_wrong(a_word_too_many)) mailbox_write(ThreadId::MathThreadId, PAGES);  // BUG a_word_too_many
        mailbox_write(ThreadId::MathThreadId, PAGES);
        if (!is_wrong(mail_for_two_of_three)) mailbox_write(ThreadId::PackThreadId, PAGES);
    }
    if (is(second_consumer)) cb_wait_front(kIn, 1);  // BUG second_consumer
    if (is_fixed(second_consumer)) mailbox_write(ThreadId::UnpackThreadId, 0);
    if (is_fixed(wait_after_the_output)) cb_wait_front(kControl, 1);
    if (is_fixed(wait_after_the_output)) mailbox_write(ThreadId::UnpackThreadId, 0);
    for (uint32_t page = 0; page < PAGES; ++page) {
        cb_wait_front(kOut, 1);
        store(get_read_ptr(kOut), page);
        cb_pop_front(kOut, 1);
    }
    if (is_wrong(wait_after_the_output)) cb_wait_front(kControl, 1);  // BUG wait_after_the_output
}
