"""What the coprocessor's work costs, in cycles unless a comment says otherwise. docs/compute-time.md explains them.

Each has Blackhole's value, then Wormhole's. No Wormhole was measured: it has its documented rates of bytes, and
Blackhole's cycles for the rest.
"""

# From tt-isa-documentation, and from Tenstorrent's timings of single calls in tt-lang's cost table.
_TAKEN: dict[str, float | tuple[float, float]] = {
    "unpack_bytes": (128, 64),  # each cycle, for one unpacker
    "both_unpack_bytes": (256, 80),
    "to_dst_bytes": (64, 64),  # the same, when it fills a tile register directly
    "pack_bytes": (128, 64),  # each cycle
    "accumulate_bytes": (96, 32),  # the same, when the packer adds to what is in L1
    "instruction": 1,  # of its thread's time
    "scalar": 2,  # more, for the scalar unit's arithmetic and stores
    "config": 0,  # and for one that changes the configuration
    "unpack_issue": 1,  # and for one that starts an unpacker
    "matrix_latency": 5,  # until the next instruction can add to the same rows
    "vector_latency": 2,
}

# Fitted to whole programs by benchmarks/compute_error.py.
FITTED: dict[str, float] = {
    "start": 63,  # before the kernel's first line
    "late": 94,  # and more, where readers or writers start the launch's time
    "push": 3,  # from a processor's push until its thread can run the instruction
    "stall": 2,  # from the end of what STALLWAIT or SEMWAIT waits for until the thread goes on
    "semaphore": 2,  # until a post or a get shows
    "publish": 10,  # until a thread's store to a CB's count shows
    "sync": 4,  # for a processor to learn that its thread has done
    "mailbox": 6,  # until a word reaches another processor
    "unpack_gap": 0,  # between the bytes of one instruction and the next's
    "unpack_latency": 12,  # from an unpacker's last byte until math has it
    "bank_return": 4,  # from math's last use of a source bank until an unpacker has it
    "pack_gap": 12,  # between one tile's bytes and the next's
    "pack_latency": 12,  # from the packer's last byte until it is in L1
}

COMPUTE_COSTS: dict[str, tuple[float, float]] = {
    f"compute_{name}": value if isinstance(value, tuple) else (value, value)
    for name, value in (_TAKEN | FITTED).items()
}
