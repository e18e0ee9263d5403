"""What things cost on each architecture, in cycles unless a comment says otherwise. docs/model.md explains them."""

from xbench.hardware.arch import WORMHOLE, Arch

# From tt-isa-documentation. The calls' costs are estimates, from what tt-metal's versions of them do.
DOCUMENTED: dict[str, float] = {
    "multiply": 2,
    "divide": 20,  # 6 to 33, by the operands
    "l1_load": 8,  # until the value can be used; any other instruction takes one cycle
    "cb_call": 12,  # a reserve, push, wait or pop that does not have to wait
    "wait": 8,  # a barrier or semaphore wait: its last poll, paid once the condition holds
    "hop": 9,  # router to router
    "tile_hop": 5,  # into the network, or out of it
    "buffer_flits": 16,  # what a router holds for one virtual channel of one link
}

# Fitted to silicon by benchmarks/noc_fit.py.
FITTED: dict[str, float] = {
    "call": 15,  # of the processor's time; its next instructions overlap the rest of the issue
    "write_issue": 23,  # filling a command buffer, for each packet; atomics and multicasts too
    "read_issue": 35,
    "dram_write_issue": 26,
    "dram_read_issue": 24,
    "set_state": 6,
    "stateful_saving": 3,  # how much less a with_state call costs
    "flit": 1.03,  # of a link's time
    "packet_gap": 0.875,  # after a packet that has data, before the next on its virtual channel
    "credit": 16,  # until a link hears that a full buffer has room
    "starved_flit": 4,  # a flit's time when other channels have filled the buffer pool
    "l1_latency": 47,  # from a request's arrival until its answer sets out
    "read_service": 8,  # between two reads of one core's L1
    "pending_responses": 5,  # reads that a core takes before it has answered the first
    "reserve": 5,  # reserving a multicast's tree
    "reserve_hop": 16,  # and that for each hop of its depth, out and back
    "reserved_hop": 7,  # a hop of its data
    "backoff": 64,  # the longest first wait after a failed reservation; it doubles each time
    "longest_backoff": 10922,
    "dram_read_latency": 145,
    "dram_write_latency": 46,
    "dram_bytes_per_cycle": 46.5,  # of one bank
    "dram_access": 4,  # of a bank's time, for each packet
    "dram_read_service": 16,  # between two reads at one DRAM interface
    "dram_pending_responses": 19,
    "dram_write_backlog": 233,  # how far a bank can fall behind the writes that it has acknowledged
}

COSTS = DOCUMENTED | FITTED
# Where Wormhole differs.
WORMHOLE_FITTED: dict[str, float] = {
    "write_issue": 22,
    "read_issue": 25,
    "dram_write_issue": 25,
    "dram_read_issue": 21,
    "flit": 1.02,
    "l1_latency": 43,
    "dram_read_latency": 140,
    "dram_write_latency": 150,
    "dram_bytes_per_cycle": 22.5,
}


def costs_of(arch: Arch) -> dict[str, float]:
    return COSTS | WORMHOLE_FITTED if arch is WORMHOLE else COSTS
