// What the compute threads' calls cost. emu/model/compute.py gives the values and their meanings.
#pragma once

#include <cmath>
#include <functional>
#include <string>

#include "compute/host.h"

namespace xbench::compute {

struct Costs {
    const std::function<double(const std::string&)> value_of;

#define XBENCH_COST(name) const Cycle name = static_cast<Cycle>(std::llround(value_of("compute_" #name)))
    XBENCH_COST(start);
    XBENCH_COST(late);
    XBENCH_COST(unpack_startup);
    XBENCH_COST(math_startup);
    XBENCH_COST(pack_startup);
    XBENCH_COST(unpack_init);
    XBENCH_COST(math_init);
    XBENCH_COST(matmul_init);
    XBENCH_COST(pack_init);
    XBENCH_COST(fast_init);
    XBENCH_COST(vector_init);
    XBENCH_COST(unpack_reconfig);
    XBENCH_COST(pack_reconfig);
    XBENCH_COST(switch_packer);

    XBENCH_COST(arguments);
    XBENCH_COST(cb_call);
    XBENCH_COST(publish);
    XBENCH_COST(handshake);
    XBENCH_COST(hand_over);
    XBENCH_COST(release);

    XBENCH_COST(unpack_call);
    XBENCH_COST(copy_call);
    XBENCH_COST(tilize_call);
    XBENCH_COST(to_dest);
    XBENCH_COST(fast_call);
    XBENCH_COST(unpack_latency);
    XBENCH_COST(unpack_bytes);
    XBENCH_COST(both_unpack_bytes);

    XBENCH_COST(math_call);
    XBENCH_COST(face);
    XBENCH_COST(dependent);
    XBENCH_COST(turn);
    XBENCH_COST(matmul_phase);
    XBENCH_COST(matmul_gap);
    XBENCH_COST(matmul_alone);

    XBENCH_COST(pack_call);
    XBENCH_COST(pack_gap);
    XBENCH_COST(pack_bytes);
    XBENCH_COST(accumulate_bytes);
#undef XBENCH_COST
};

}  // namespace xbench::compute
