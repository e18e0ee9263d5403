"""What things cost on each architecture, in cycles unless a comment says otherwise. See docs/internals/model.md."""

from xbench.emu.model.compute import COMPUTE_COSTS
from xbench.hardware.arch import ARCHS, Arch

# From tt-isa-documentation.
DOCUMENTED: dict[str, float] = {
    "multiply": 2,  # until the result can be used, as for the next three
    "ram_load": 2,
    "l1_load": 8,
    "register_load": 7,  # of a CB's count, or of the clock
    "l1_store": 5.4,  # between stores that do not fill a line together: 5 by the documents, 5.2 to 5.6 on a card
    "hop": 9,  # router to router
    "tile_hop": 5,  # into the network, or out of it
    "buffer_flits": 16,  # the most that a router holds for one virtual channel of one link
}

# The instruction caches. Wormhole's are documented, and its NCRISC runs from a RAM of its own. Blackhole's are not, and
# its timings show no miss in code that has run before.
CACHES: dict[str, tuple[float, float]] = {
    "cache_bytes": (16384, 2048),
    "math_cache_bytes": (16384, 512),
    "ncrisc_cache_bytes": (16384, 0),
}

# Fitted to cards: Blackhole's, then Wormhole's.
FITTED: dict[str, tuple[float, float]] = {
    "start_hop": (12, 12),  # of the go signal, for each router on its way to a core
    "start_noc": (130, 255),  # from the compute threads' start until that of the reader and the writer
    "start_copy": (0, 1.15),  # and more for each instruction of NCRISC's, where it runs from a RAM of its own
    "fetch": (0.35, 0.2),  # more for a reader's or a writer's instruction that is not in the cache
    "compute_fetch": (0.3, 0.4),  # the same for a compute thread's
    "vector_fetch": (0.8, 0.8),  # and for one of SFPI's
    "noc_load": (8, 7),  # until the value of a NoC interface's register can be used
    "command": (2, 2),  # from the store that sends a request until its command buffer can be free
    "read_command": (7, 2),  # the same for a read
    "poll_again": (15, 9),  # from a look that finds a command buffer full until the next, with its wrong branches
    "flit": (1.03, 1.02),  # of a link's time
    "packet_gap": (0.875, 0.875),  # after a packet that has data, before the next on its virtual channel
    "credit": (19, 19),  # until a link hears that a full buffer has room
    "pool_flits": (44, 44),  # the buffer that a link's virtual channels share
    "l1_latency": (47, 49),  # from a request's arrival until its answer sets out
    "atomic_latency": (25, 22),  # the same for an increment
    "l1_read_flit": (1, 1.115),  # how long one interface takes to read a flit of an answer from L1
    "read_service": (8, 8),  # between two reads of one core's L1
    "pending_responses": (5, 5),  # reads that a core takes before it has answered the first
    "reserve": (5, 5),  # reserving a multicast's tree
    "reserve_hop": (16, 16),  # and that for each hop of its depth, out and back
    "reserved_hop": (7, 7),  # a hop of its data
    "backoff": (256, 154),  # the longest first wait after a failed reservation; it doubles each time
    "longest_backoff": (32000, 40000),
    "dram_read_latency": (153, 128),
    "dram_write_latency": (44, 148),
    "dram_bytes_per_cycle": (46.5, 22.5),  # of one bank
    "dram_access": (1, 3),  # of a bank's time, for each packet
    "dram_short_write": (0, 58),  # and more for a write of under 128 bytes
    "dram_read_row": (1, 10),  # and more for each row of a read that does not follow on from an open one
    "dram_write_row": (5, 25),
    "dram_turn": (0, 0.15),  # the share by which a write takes longer while reads wait, for turning the bus round
    "dram_reads_share": (0.7, 0.05),  # the time that those reads then get, for each cycle of the writes
    "dram_read_service": (16, 5),  # between two reads at one DRAM interface
    "dram_pending_responses": (19, 32),
    "dram_write_backlog": (50, 50),  # how far a bank can fall behind the writes that it has acknowledged
}

MOST = 100_000  # of any fitted cost
_AT_LEAST_ONE = (
    "flit",
    "pending_responses",
    "backoff",
    "longest_backoff",
    "dram_bytes_per_cycle",
    "dram_pending_responses",
)


def least(name: str) -> int:
    """With less, the network would stand still or outrun its links."""
    return 1 if name in _AT_LEAST_ONE else 0


def costs_of(arch: Arch) -> dict[str, float]:
    return DOCUMENTED | column_of(arch, CACHES | FITTED | COMPUTE_COSTS)


def column_of(arch: Arch, table: dict[str, tuple[float, float]]) -> dict[str, float]:
    column = list(ARCHS).index(arch.name)
    return {name: values[column] for name, values in table.items()}
