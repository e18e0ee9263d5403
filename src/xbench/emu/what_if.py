"""Changes that a profile tries on the model, to say what each would gain."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from xbench.emu.ablation import Free, stage_table, zones
from xbench.emu.diagnostics import Narrator, decode
from xbench.emu.model.chip import Chip
from xbench.emu.model.costs import MOST
from xbench.hardware.program import CircularBuffer, Program

MOST_CBS_TRIED = 3
# What a call costs its processor stays as it is.
FREE_DRAM = {
    **dict.fromkeys(("dram_read_latency", "dram_write_latency", "dram_access", "dram_short_write"), 0),
    **dict.fromkeys(("dram_read_service", "dram_read_row", "dram_write_row"), 0),
    "dram_bytes_per_cycle": MOST,
    "dram_pending_responses": MOST,
}
FREE_NOC = {
    **dict.fromkeys(("hop", "tile_hop", "packet_gap", "credit", "reserve", "reserve_hop", "reserved_hop"), 0),
    **dict.fromkeys(("l1_latency", "atomic_latency", "l1_read_flit", "read_service"), 0),
    **dict.fromkeys(("buffer_flits", "pool_flits", "pending_responses"), MOST),
    **dict.fromkeys(("backoff", "longest_backoff"), 2),
    "flit": 1 / MOST,
}


class Change(NamedTuple):
    name: str
    chip: Chip
    program: Program
    free: Free = Free()
    kind: Literal["stage", "zone", "design"] = "design"


def changes(machine: Any, run: Any, timeline: Any, chip: Chip, narrator: Narrator) -> Iterator[Change]:
    """Those that can matter to `run`, which `machine` has just recorded."""
    program = narrator.program
    yield from (Change(name, chip, program, free, "stage") for name, free in stage_table(machine, narrator))
    dram_read, dram_write, *other_traffic = machine.traffic()
    if dram_read or dram_write:
        yield Change("DRAM free", replace(chip, calibrated={**chip.calibrated, **FREE_DRAM}), program)
    if dram_read or dram_write or any(other_traffic):
        yield Change("the NoC free", replace(chip, calibrated={**chip.calibrated, **FREE_NOC}), program)
    full = _full_cbs(run, narrator)
    for name in full[:MOST_CBS_TRIED]:
        yield Change(f"CB '{name}' twice as deep", chip, _deepened(program, [name]))
    if len(full) > 1:
        yield Change(f"all {len(full)} CBs that fill up twice as deep", chip, _deepened(program, full))
    yield from (
        Change(f"zone '{decode(zone)}' free", chip, program, Free(zone=zone), "zone") for zone in zones(timeline)
    )


def _full_cbs(run: Any, narrator: Narrator) -> list[str]:
    """Those in which a kernel waited for room, longest first. A tensor's shard cannot grow."""
    waited: Counter[str] = Counter()
    for core, index, cycles in run.waits_for_room():
        if (cb := narrator.cb(core, index)) and cb.tensor is None:
            waited[_buffer(cb)] += cycles
    return [name for name, _ in waited.most_common()]


def _deepened(program: Program, names: list[str]) -> Program:
    cbs = tuple(replace(cb, pages=cb.pages * (2 if _buffer(cb) in names else 1), address=None) for cb in program.cbs)
    return replace(program, cbs=cbs)


def _buffer(cb: CircularBuffer) -> str:
    return cb.shares or cb.name
