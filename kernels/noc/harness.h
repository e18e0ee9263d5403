// What the noc kernels share: their args, which conf/exp/noc.yaml names, and the stopwatch.
#pragma once

#include <cstdint>

#include "api/dataflow/dataflow_api.h"

constexpr bool kReads = get_named_compile_time_arg_val("reads");
constexpr bool kStateful = get_named_compile_time_arg_val("stateful");
constexpr bool kLoopback = get_named_compile_time_arg_val("loopback");
constexpr bool kLinked = get_named_compile_time_arg_val("linked");
constexpr bool kInterleaved = get_named_compile_time_arg_val("interleaved");
constexpr uint32_t kBanks = get_named_compile_time_arg_val("banks");
constexpr uint32_t kConstantBytes = get_named_compile_time_arg_val("constant_bytes");  // 0 if the size is a runtime arg

// Read before the stopwatch starts.
struct Args {
    static constexpr uint32_t kFirstTarget = 7;  // a common arg; each target is x, y and the offset of its slot
    static constexpr uint32_t kRectangle = 2;    // a runtime arg

    const uint32_t report = get_common_arg_val<uint32_t>(0);
    const uint32_t local = get_common_arg_val<uint32_t>(1);
    const uint32_t remote = get_common_arg_val<uint32_t>(2);
    const uint32_t bytes = kConstantBytes ? kConstantBytes : get_common_arg_val<uint32_t>(3);
    const uint32_t transactions = get_common_arg_val<uint32_t>(4);
    const uint32_t issuers = get_common_arg_val<uint32_t>(5);
    const uint32_t targets = get_common_arg_val<uint32_t>(6);
    const uint32_t number = get_arg_val<uint32_t>(0);
    const uint32_t slot_offset = get_arg_val<uint32_t>(1);
};

// Times the calls and one closing barrier.
template <typename Issue>
FORCE_INLINE void timed(const Args& args, Issue issue) {
    const uint32_t start = get_timestamp_32b();
    issue();
    if constexpr (kReads) {
        noc_async_read_barrier();
    } else {
        noc_async_write_barrier();
    }
    const uint32_t end = get_timestamp_32b();

    auto* report = reinterpret_cast<volatile tt_l1_ptr uint32_t*>(args.report);
    report[0] = start;
    report[1] = end;
    report[2] = args.number;
}
