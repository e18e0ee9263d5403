// Reports where stamps can go: the end of the buffer that the firmware keeps for the device profiler in every build.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t pad_bytes = get_compile_time_arg_val(0);
    const auto& profiler = reinterpret_cast<mailboxes_t*>(MEM_MAILBOX_BASE)->profiler;
    static_assert(sizeof(profiler.buffer) >= 2 * pad_bytes);
    const uint32_t end = reinterpret_cast<uintptr_t>(&profiler.buffer) + sizeof(profiler.buffer);
    *reinterpret_cast<volatile uint32_t*>(get_common_arg_val<uint32_t>(0)) = (end - pad_bytes) / 64 * 64;
}
