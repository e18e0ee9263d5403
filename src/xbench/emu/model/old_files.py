"""The costs in a model file of xbench 0.2, as today's. No other module knows the old ones."""

from collections.abc import Mapping

OLD_VERSION = "model-2"
# It gave each kind of NoC call a cost, where a call's own instructions take that time.
_OF_CALLS = (
    *("write_issue", "read_issue", "dram_write_issue", "inline_issue", "stateful_inline_issue", "runtime_size"),
    *("overlap", "set_state", "stateful_write_saving", "stateful_read_saving", "posted_saving"),
)
# These were fitted together with those costs, and without DRAM's rows.
# Each moves as its usual value has, which keeps a card's difference.
_MOVES = {
    "blackhole": {"dram_access": -3, "dram_read_latency": 8, "dram_write_latency": -2},
    "wormhole_b0": {"l1_latency": 5, "dram_read_latency": -12, "dram_write_latency": -2},
}


def upgraded(arch: str, costs: Mapping[str, float]) -> tuple[dict[str, float], str]:
    """With what the user must be told."""
    moves = _MOVES[arch]
    kept = {name: value for name, value in costs.items() if name not in _OF_CALLS}
    kept |= {name: max(kept[name] + move, 0) for name, move in moves.items() if kept.get(name, -1) >= 0}
    dropped = [name for name in costs if name in _OF_CALLS]
    lost = f" These no longer apply, since a NoC call takes the time of its own instructions: {', '.join(dropped)}."
    return kept, (
        f"device.model was written for {OLD_VERSION}. Its chip and its costs of the network and DRAM still apply."
        f"{lost if dropped else ''} Run `xbench calibrate` again for a full fit."
    )
