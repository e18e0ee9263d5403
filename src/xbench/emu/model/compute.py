"""What the coprocessor's work costs, in cycles unless a comment says otherwise. See docs/internals/model.md.

Each has Blackhole's value, then Wormhole's. No Wormhole was measured: it has its documented values, and
Blackhole's cycles for the rest.
"""

# From tt-isa-documentation, and from Tenstorrent's timings of single calls in tt-lang's cost table.
_TAKEN: dict[str, float | tuple[float, float]] = {
    "unpack_bytes": (128, 64),  # each cycle, for one unpacker
    "both_unpack_bytes": (256, 80),
    "to_dst_bytes": (72, 64),  # the same, when it fills a tile register directly
    "pack_bytes": (128, 64),  # each cycle
    "instruction": 1,  # of its thread's time
    "scalar": 2,  # more, for the scalar unit's arithmetic and stores
    "unpack_issue": 1,  # and for an instruction that starts an unpacker
    "clear": 10,  # for an unpacker to fill a bank with zeros
    "vector_latency": 2,  # from the vector unit's last instruction until it is idle
}

# Fitted to whole programs by benchmarks/compute_error.py.
FITTED: dict[str, float] = {
    # On a card this is 2 or 3, but clang's code for the LLK is longer than that of Tenstorrent's compiler.
    "result": 1,  # until a compute processor can use a product, or a load from its RAM or from the coprocessor
    "push": 4,  # from a processor's push until its thread can run the instruction
    "stall": 1,  # from the end of what STALLWAIT or SEMWAIT waits for until the thread goes on
    "semaphore": 3,  # until a post or a get shows
    "publish": 8,  # until a thread's store to a CB's count shows
    "sync": 5,  # for a processor to learn that its thread has done
    "mailbox": 6,  # until a word reaches another processor
    "unpack_latency": 14,  # from an unpacker's instruction until its first byte has come from L1
    "bank_give": 2,  # from its last byte until math has the bank
    "matmul_restart": 19,  # the least idle time between two matmuls that keep neither operand
    "bank_return": 2,  # from math's last use of a source bank until an unpacker has it
    "matrix_latency": 6,  # until the next instruction can add to the same rows
    "pack_gap": 3,  # after an instruction that ends a run of bytes
    "pack_latency": 17,  # from the packer's last byte until it is in L1
    "accumulate_bytes": 116,  # each cycle, when the packer adds to what is in L1
}
# Where Wormhole's documents give another value.
_WORMHOLE = {"matrix_latency": 5, "accumulate_bytes": 32}

COMPUTE_COSTS: dict[str, tuple[float, float]] = {
    f"compute_{name}": value if isinstance(value, tuple) else (value, _WORMHOLE.get(name, value))
    for name, value in (_TAKEN | FITTED).items()
}
