// What the coprocessor's work costs. emu/model/compute.py gives the values and their meanings.
#pragma once

#include <cmath>
#include <functional>
#include <string>

#include "base/bits.h"

namespace xbench::tensix {

struct Costs {
    const std::function<double(const std::string&)> value_of;

#define XBENCH_COST(name) const Cycle name = static_cast<Cycle>(std::llround(value_of("compute_" #name)))
#define XBENCH_RATE(name) const double name = 1 / value_of("compute_" #name "_bytes")
    XBENCH_COST(instruction);
    XBENCH_COST(push);
    XBENCH_COST(stall);
    XBENCH_COST(semaphore);
    XBENCH_COST(scalar);
    XBENCH_COST(publish);
    XBENCH_COST(sync);
    XBENCH_COST(mailbox);
    XBENCH_COST(unpack_issue);
    XBENCH_COST(clear);
    XBENCH_COST(unpack_latency);
    XBENCH_COST(bank_give);
    XBENCH_COST(bank_return);
    XBENCH_COST(matmul_restart);
    XBENCH_COST(matrix_latency);
    XBENCH_COST(vector_latency);
    XBENCH_COST(pack_gap);
    XBENCH_COST(pack_latency);
    // In cycles for each byte.
    XBENCH_RATE(unpack);
    XBENCH_RATE(both_unpack);
    XBENCH_RATE(to_dst);
    XBENCH_RATE(pack);
    XBENCH_RATE(accumulate);
#undef XBENCH_RATE
#undef XBENCH_COST
};

}  // namespace xbench::tensix
