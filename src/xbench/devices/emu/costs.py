"""What things cost on a Blackhole, in cycles unless the name says otherwise."""

# From tt-isa-documentation. The calls' costs are counted from what tt-metal's versions of them do.
DOCUMENTED: dict[str, float] = {
    "instruction": 1,
    "multiply": 2,
    "divide": 20,  # 6 to 33, by the operands
    "l1_load": 8,  # a load from the processor's own RAM is an ordinary instruction
    "cb_call": 12,  # a reserve, push, wait or pop that does not have to wait
    "wait": 8,  # a barrier or semaphore wait: its last poll, paid once the condition holds
    "set_state": 12,
    "hop": 9,
}

# Fitted to silicon.
FITTED: dict[str, float] = {
    "write_issue": 23,
    "read_issue": 35,
}

COSTS = DOCUMENTED | FITTED
