// The network's constants, looked up once. emu/model/costs.py gives their values and meanings.
#pragma once

#include <algorithm>
#include <cmath>

#include "noc/chip.h"
#include "noc/transfer.h"

namespace xbench::noc {

struct Costs {
    explicit Costs(const Chip& chip) : chip(chip) {}

    const Chip chip;
    const uint32_t flit_bytes = chip.arch.flit_bytes, packet_bytes = chip.arch.packet_bytes;

#define XBENCH_WHOLE(name) const uint32_t name = uint32_t(std::lround(chip.cost(#name)))
#define XBENCH_REAL(name) const double name = chip.cost(#name)
    XBENCH_WHOLE(hop);
    XBENCH_WHOLE(tile_hop);
    XBENCH_REAL(flit);
    XBENCH_REAL(packet_gap);
    XBENCH_WHOLE(buffer_flits);
    XBENCH_WHOLE(credit);
    XBENCH_WHOLE(pool_flits);

    XBENCH_WHOLE(command);
    XBENCH_WHOLE(read_command);
    XBENCH_WHOLE(l1_latency);
    XBENCH_WHOLE(atomic_latency);
    XBENCH_REAL(l1_read_flit);
    XBENCH_REAL(read_service);
    XBENCH_WHOLE(pending_responses);

    XBENCH_WHOLE(reserve);
    XBENCH_WHOLE(reserve_hop);
    XBENCH_WHOLE(reserved_hop);
    XBENCH_WHOLE(backoff);
    XBENCH_WHOLE(longest_backoff);

    XBENCH_WHOLE(dram_read_latency);
    XBENCH_WHOLE(dram_write_latency);
    XBENCH_REAL(dram_bytes_per_cycle);
    XBENCH_REAL(dram_access);
    XBENCH_REAL(dram_short_write);
    XBENCH_REAL(dram_read_row);
    XBENCH_REAL(dram_write_row);
    XBENCH_REAL(dram_turn);
    XBENCH_REAL(dram_reads_share);
    XBENCH_REAL(dram_read_service);
    XBENCH_REAL(dram_write_backlog);
    XBENCH_WHOLE(dram_pending_responses);
#undef XBENCH_WHOLE
#undef XBENCH_REAL

    // A header, then the data.
    uint32_t flits(uint32_t bytes) const { return 1 + (bytes + flit_bytes - 1) / flit_bytes; }
};

}  // namespace xbench::noc
