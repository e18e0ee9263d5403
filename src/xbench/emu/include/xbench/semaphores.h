// Semaphores, on this core and on others.
#pragma once

#include "xbench/requests.h"

template <ProgrammableCoreType = ProgrammableCoreType::TENSIX>
XBENCH_API uintptr_t get_semaphore(uint32_t id) {
    return xbench::look_up<xbench::Trap::kSemaphoreAddress>(id);
}

XBENCH_API void noc_semaphore_set(volatile uint32_t* semaphore, uint32_t value) { *semaphore = value; }

XBENCH_API void noc_semaphore_wait(volatile uint32_t* semaphore, uint32_t value) {
    xbench::trap<xbench::Trap::kSemaphoreWait>(semaphore, value);
}

XBENCH_API void noc_semaphore_wait_min(volatile uint32_t* semaphore, uint32_t value) {
    xbench::trap<xbench::Trap::kSemaphoreWaitMin>(semaphore, value);
}

XBENCH_API void wait_for_sync_register_value(uintptr_t address, int32_t value) {
    xbench::trap<xbench::Trap::kSemaphoreWait>(address, value);
}

template <bool Posted = false>
XBENCH_API void noc_semaphore_inc(uint64_t semaphore, uint32_t increment, uint8_t noc = noc_index,
                                  uint8_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace xbench;
    request<Trap::kAtomicAdd>(increment, semaphore, 4, route(noc, write_at_cmd_buf, vc) | when(Posted, kPosted));
}

template <bool Posted = false>
XBENCH_API void noc_semaphore_inc_multicast(uint64_t rectangle, uint32_t increment, uint32_t num_dests,
                                            uint8_t noc = noc_index, uint8_t vc = NOC_MULTICAST_WRITE_VC) {
    using namespace xbench;
    const uint32_t options = route(noc, write_at_cmd_buf, vc) | when(Posted, kPosted);
    multicast<Trap::kAtomicAdd>(increment, rectangle, 4, options, num_dests);
}

XBENCH_API void noc_semaphore_set_remote(uint32_t source, uint64_t semaphore, uint8_t noc = noc_index) {
    xbench::request<xbench::Trap::kWrite>(source, semaphore, 4, xbench::route(noc, write_reg_cmd_buf));
}

XBENCH_API void noc_semaphore_set_multicast(uint32_t source, uint64_t rectangle, uint32_t num_dests,
                                            bool linked = false, uint8_t noc = noc_index,
                                            uint8_t vc = NOC_MULTICAST_WRITE_VC) {
    using namespace xbench;
    multicast<Trap::kWrite>(source, rectangle, 4, route(noc, write_reg_cmd_buf, vc) | when(linked, kLinked), num_dests);
}

XBENCH_API void noc_semaphore_set_multicast_loopback_src(uint32_t source, uint64_t rectangle, uint32_t num_dests,
                                                         bool linked = false, uint8_t noc = noc_index) {
    using namespace xbench;
    const uint32_t options = route(noc, write_reg_cmd_buf, NOC_MULTICAST_WRITE_VC) | kLoopback | when(linked, kLinked);
    multicast<Trap::kWrite>(source, rectangle, 4, options, num_dests);
}
