"""What a compute kernel's calls cost, in cycles unless a comment says otherwise. docs/compute-time.md explains them.

Each has Blackhole's value, then Wormhole's. No Wormhole was measured: it has its documented rates of bytes, and
Blackhole's cycles for the rest.
"""

# From tt-isa-documentation, and from Tenstorrent's timings of single calls in tt-lang's cost table.
_TAKEN: dict[str, float | tuple[float, float]] = {
    "unpack_bytes": (128, 64),  # each cycle, for one unpacker
    "both_unpack_bytes": (256, 80),
    "pack_bytes": (128, 64),  # each cycle
    "accumulate_bytes": (96, 32),  # the same, when the packer adds to what is in L1
    "unpack_startup": 100,  # compute_kernel_hw_startup, on each thread
    "math_startup": 50,
    "pack_startup": 160,
    "math_init": 45,
    "matmul_init": 55,  # more where math records a matmul's instructions, as it does for a sum along rows too
    "vector_init": 15,  # of a built-in function: six instructions to reset, and about three constants
    "copy_call": 42,  # the unpack thread's instructions for one operand
    "unpack_call": 32,  # and for two. The table has 37 with its own loop, and a card runs a long sum at 32
    "to_dest": 79,  # more than a copy, to fill a tile register directly, while math waits
    "math_call": 19,  # the math thread's instructions for one operation
    "face": 3,  # a pass of the matrix unit over a face
    "dependent": 6,  # from one pass until the next that adds to its result
    "turn": 32,  # transposing a face by way of SrcB
    "matmul_phase": 16,  # a tile, in each fidelity phase
    "matmul_gap": 4,  # between two matmul calls
    "pack_gap": 12,  # between one tile's bytes and the next's
    "arguments": 8,  # instructions before a call that its own cost covers
}

# Fitted to whole programs by benchmarks/compute_error.py.
FITTED: dict[str, float] = {
    "start": 63,  # before the kernel's first line
    "late": 94,  # and more, where readers or writers start the launch's time
    "unpack_init": 60,
    "pack_init": 60,
    "fast_init": 167,  # more on each thread, to enter or leave the fast tilize or untilize
    "unpack_reconfig": 37,  # a change of format, for one unpacker
    "pack_reconfig": 59,
    "switch_packer": 8,  # its mask, ReLU or accumulation
    "cb_call": 5,
    "publish": 20,  # from the last byte until a push or pop shows
    "handshake": 3,  # the instructions of an acquire, commit, wait or release
    "hand_over": 24,  # from math's last instruction until the packer may start
    "release": 5,  # clearing the tile registers
    "tilize_call": 67,
    "fast_call": 41,  # for each tile of the fast tilize or untilize
    "unpack_latency": 34,  # from the unpacker's start until math has a face
    "matmul_alone": 15,  # more between two matmul calls where no operand is used again, so that both change banks
    "pack_call": 35,  # the pack thread's instructions for one tile
}

COMPUTE_COSTS: dict[str, tuple[float, float]] = {
    f"compute_{name}": value if isinstance(value, tuple) else (value, value)
    for name, value in (_TAKEN | FITTED).items()
}
