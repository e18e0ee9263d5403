// Waiting for this processor's requests, or asking whether they are done.
#pragma once

#include "xbench/requests.h"

XBENCH_API void noc_async_read_barrier(uint8_t noc = noc_index) { xbench::barrier(xbench::abi::pending::kReads, noc); }
XBENCH_API void noc_async_write_barrier(uint8_t noc = noc_index) {
    xbench::barrier(xbench::abi::pending::kWritesAcked, noc);
}
XBENCH_API void noc_async_writes_flushed(uint8_t noc = noc_index) {
    xbench::barrier(xbench::abi::pending::kWritesSent, noc);
}
XBENCH_API void noc_async_posted_writes_flushed(uint8_t noc = noc_index) {
    xbench::barrier(xbench::abi::pending::kPostedWritesSent, noc);
}
XBENCH_API void noc_async_atomic_barrier(uint8_t noc = noc_index) {
    xbench::barrier(xbench::abi::pending::kAtomicsAcked, noc);
}
XBENCH_API void noc_async_full_barrier(uint8_t noc = noc_index) {
    using namespace xbench::abi::pending;
    xbench::barrier(kReads | kWritesSent | kWritesAcked | kPostedWritesSent | kAtomicsAcked, noc);
}

XBENCH_API void noc_async_read_barrier_with_trid(uint32_t trid, uint8_t noc = noc_index) {
    xbench::barrier(xbench::abi::pending::kReads, noc, trid);
}
XBENCH_API void noc_async_write_barrier_with_trid(uint32_t trid, uint8_t noc = noc_index) {
    xbench::barrier(xbench::abi::pending::kWritesAcked, noc, trid);
}
XBENCH_API void noc_async_write_flushed_with_trid(uint32_t trid, uint8_t noc = noc_index) {
    xbench::barrier(xbench::abi::pending::kWritesSent, noc, trid);
}

// Silicon's counters of each id can be left wrong by an earlier kernel. The emulator's start each launch at zero.
#define NOC_CLEAR_OUTSTANDING_REQ_MASK 0xFFFF
XBENCH_API void reset_noc_trid_barrier_counter(uint32_t = NOC_CLEAR_OUTSTANDING_REQ_MASK, uint32_t = noc_index) {}

XBENCH_API bool ncrisc_noc_reads_flushed(uint32_t noc) {
    return xbench::barrier_done(xbench::abi::pending::kReads, noc);
}
XBENCH_API bool ncrisc_noc_nonposted_writes_sent(uint32_t noc) {
    return xbench::barrier_done(xbench::abi::pending::kWritesSent, noc);
}
XBENCH_API bool ncrisc_noc_nonposted_writes_flushed(uint32_t noc) {
    return xbench::barrier_done(xbench::abi::pending::kWritesAcked, noc);
}
XBENCH_API bool ncrisc_noc_posted_writes_sent(uint32_t noc) {
    return xbench::barrier_done(xbench::abi::pending::kPostedWritesSent, noc);
}
XBENCH_API bool ncrisc_noc_nonposted_atomics_flushed(uint32_t noc) {
    return xbench::barrier_done(xbench::abi::pending::kAtomicsAcked, noc);
}
XBENCH_API bool ncrisc_noc_read_with_transaction_id_flushed(uint32_t noc, uint32_t trid) {
    return xbench::barrier_done(xbench::abi::pending::kReads, noc, trid);
}
XBENCH_API bool ncrisc_noc_nonposted_write_with_transaction_id_sent(uint32_t noc, uint32_t trid) {
    return xbench::barrier_done(xbench::abi::pending::kWritesSent, noc, trid);
}
XBENCH_API bool ncrisc_noc_nonposted_write_with_transaction_id_flushed(uint32_t noc, uint32_t trid) {
    return xbench::barrier_done(xbench::abi::pending::kWritesAcked, noc, trid);
}
