// One loop of NoC calls and its barriers, timed.
#include "noc/meet.h"

// In the order of `programs` in more.yaml.
enum Program {
    kIncrements,
    kInline,
    kPostedInline,
    kStatefulInline,
    kPostedStatefulInline,
    kReadPages,
    kWritePages,
    kReads,
    kWrites,
    kBoth
};
constexpr uint32_t kProgram = get_named_compile_time_arg_val("program");
constexpr uint32_t kBytes = get_named_compile_time_arg_val("bytes");
constexpr uint32_t kOwnPages = get_named_compile_time_arg_val("own_pages");
constexpr bool kPosted = kProgram == kPostedInline || kProgram == kPostedStatefulInline;

void kernel_main() {
    const auto arg = [](uint32_t index) { return get_common_arg_val<uint32_t>(index); };
    const auto pages = TensorAccessor(TensorAccessorArgs<0>(), arg(0));
    const uint32_t calls = arg(2), cores = arg(3);
    // The measurements of one core count their pages from a constant.
    const uint32_t first_page = get_named_compile_time_arg_val("alone") ? 0 : get_arg_val<uint32_t>(0);
    const uint32_t buffer = get_write_ptr(0), spare = buffer + kOwnPages * kBytes;
    const uint64_t peer = get_noc_addr(arg(6), arg(7), buffer),
                   semaphore = get_noc_addr(arg(6), arg(7), get_semaphore(0));
    if (cores > 1) meet(arg(4), arg(5), cores, spare);

    const uint32_t start = get_timestamp_32b();
    if constexpr (kProgram == kIncrements) {
        for (uint32_t call = 0; call < calls; ++call) {
            noc_semaphore_inc(semaphore, 1);
            noc_async_atomic_barrier();
        }
    } else if constexpr (kProgram == kInline || kProgram == kPostedInline) {
        for (uint32_t call = 0; call < calls; ++call) noc_inline_dw_write<InlineWriteDst::DEFAULT, kPosted>(peer, call);
    } else if constexpr (kProgram == kStatefulInline || kProgram == kPostedStatefulInline) {
        noc_inline_dw_write_set_state<kPosted>(peer);
        for (uint32_t call = 0; call < calls; ++call)
            noc_inline_dw_write_with_state<false, true, kPosted, false, true>(call);
    } else if constexpr (kProgram == kReadPages || kProgram == kWritePages) {
        for (uint32_t pass = 0; pass < calls / kOwnPages; ++pass) {
            for (uint32_t page = 0; page < kOwnPages; ++page) {
                if constexpr (kProgram == kReadPages)
                    noc_async_read_page(first_page + page, pages, buffer + page * kBytes);
                if constexpr (kProgram == kWritePages)
                    noc_async_write_page(first_page + page, pages, buffer + page * kBytes);
            }
        }
    } else {
        for (uint32_t call = 0; call < calls; ++call) {
            if constexpr (kProgram != kReads) noc_async_write(buffer, peer, kBytes);
            if constexpr (kProgram != kWrites) noc_async_read(peer + kBytes, spare, kBytes);
        }
    }
    if constexpr (kProgram != kReadPages && kProgram != kReads) noc_async_write_barrier();
    if constexpr (kProgram == kReadPages || kProgram == kReads || kProgram == kBoth) noc_async_read_barrier();
    const uint32_t end = get_timestamp_32b();

    if constexpr (get_named_compile_time_arg_val("reports")) {
        auto* report = reinterpret_cast<volatile tt_l1_ptr uint32_t*>(arg(1));
        report[0] = start;
        report[1] = end;
    }
}
