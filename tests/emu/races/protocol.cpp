// Plays the steps in its runtime args, and reports a hash of all that it loaded. protocols.py writes the steps.
#include "api/dataflow/dataflow_api.h"

enum Step : uint32_t {
    kFill,
    kUse,
    kWrite,
    kRead,
    kFlush,
    kWriteBarrier,
    kReadBarrier,
    kInc,
    kSet,
    kWaitMin,
    kWait,
    kPoll
};

constexpr uint32_t kSlotBytes = 64, kDram = 0xFF;

volatile uint32_t* at(uint32_t address) { return reinterpret_cast<volatile uint32_t*>(address); }

void kernel_main() {
    const InterleavedAddrGen<true> slots{get_common_arg_val<uint32_t>(0), kSlotBytes};
    const InterleavedAddrGen<true> reports{get_common_arg_val<uint32_t>(1), kSlotBytes};
    const auto local = [](uint32_t slot) { return get_write_ptr(0) + slot * kSlotBytes; };
    const auto far = [&](uint32_t core, uint32_t slot) {
        return core == kDram ? slots.get_noc_addr(slot) : get_noc_addr(1 + core, 2, local(slot));
    };
    uint32_t next = 0, hash = 0;
    const auto arg = [&] { return get_arg_val<uint32_t>(next++); };
    const uint32_t me = arg();
    for (uint32_t steps = arg(); steps > 0; --steps) {
        const uint32_t step = arg(), a = arg(), b = arg(), c = arg(), channel = arg();
        if (step == kFill)
            for (uint32_t word = 0; word < kSlotBytes / 4; ++word) at(local(a))[word] = b;
        if (step == kUse)
            for (uint32_t word = 0; word < kSlotBytes / 4; ++word) hash = hash * 31 + at(local(a))[word];
        if (step == kWrite) noc_async_write(local(a), far(b, c), kSlotBytes, noc_index, channel);
        if (step == kRead) noc_async_read(far(b, c), local(a), kSlotBytes);
        if (step == kFlush) noc_async_writes_flushed();
        if (step == kWriteBarrier) noc_async_write_barrier();
        if (step == kReadBarrier) noc_async_read_barrier();
        if (step == kInc) noc_semaphore_inc(get_noc_addr(1 + b, 2, get_semaphore(a)), 1, noc_index, channel);
        if (step == kSet) noc_semaphore_set(at(get_semaphore(a)), b);
        if (step == kWaitMin) noc_semaphore_wait_min(at(get_semaphore(a)), b);
        if (step == kWait) noc_semaphore_wait(at(get_semaphore(a)), b);
        if (step == kPoll)
            while (*at(get_semaphore(a)) < b) invalidate_l1_cache();
    }
    const uint32_t report = get_write_ptr(1) + me % 2 * kSlotBytes;
    *at(report) = hash;
    noc_async_write(report, reports.get_noc_addr(me), 4);
    noc_async_full_barrier();
}
