"""What `prof=1` adds to a point: counters, the chip's loads, a timeline, and a sentence on what bounds it."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from xbench.devices.base import Observations
from xbench.emu._core import WAITS
from xbench.emu.diagnostics import Narrator
from xbench.emu.model.chip import Chip
from xbench.emu.timeline import ENGINES, WAIT_TEXTS, write_timeline

# A resource that is busy for less of the run than this is not what holds it up.
BOUNDING_SHARE = 0.6
ISSUE = WAITS.index("noc_issue")


class Load(NamedTuple):
    busy_cycles: float
    name: str


def profile(machine: Any, chip: Chip, narrator: Narrator, plain: Observations, stem: Path) -> Observations:
    """Of the run that `machine` has just recorded."""
    cycles = max(machine.cycles(), 1)
    links, banks = machine.loads()
    processors = machine.processor_totals()

    def share(busy_cycles: float) -> float:
        # What a kernel does not wait for, such as a posted write, can go on after it ends.
        return min(busy_cycles / cycles, 1.0)

    link = max((Load(busy, _link_name(chip, *where)) for *where, busy in links), default=None)
    bank = max(range(len(banks)), key=banks.__getitem__)
    lifetimes = max(sum(end for _, _, end, _, _ in processors), 1)
    waits = {name: sum(waited[n] for *_, waited, _ in processors) / lifetimes for n, name in enumerate(WAITS)}
    loads = [Load(banks[bank], f"DRAM bank {bank}"), *([link] if link else [])]
    counters = {
        **plain.counters,
        **dict(zip(("l1_read_bytes", "l1_write_bytes", "multicast_bytes"), machine.traffic()[2:], strict=True)),
        "busiest_link": link.name if link else None,
        "busiest_link_share": share(link.busy_cycles) if link else 0.0,
        "busiest_bank": bank if banks[bank] else None,
        "busiest_bank_share": share(banks[bank]),
        **{f"waiting_{name}_share": value for name, value in waits.items()},
        "bound": _bound(narrator, cycles, loads, processors, waits),
    }
    files = {kind: stem.with_name(f"{stem.name}.{kind}.json") for kind in ("timeline", "chip")}
    dropped = write_timeline(files["timeline"], narrator, processors, *machine.timeline())
    drawing = {
        "width": chip.arch.width,
        "height": chip.arch.height,
        "cycles": cycles,
        "nodes": _nodes(chip, narrator, banks),
        "links": [
            {"noc": noc, "x": x, "y": y, "axis": axis, "share": share(busy)}
            for noc, x, y, axis, busy in links
            if axis in "xy"
        ],
    }
    files["chip"].write_text(json.dumps(drawing))
    return Observations(counters, files, (*plain.notes, *dropped))


def _link_name(chip: Chip, noc: int, x: int, y: int, axis: str) -> str:
    if axis in "xy":
        return f"NoC {noc}'s {'+-'[noc]}{axis} link from router ({x}, {y})"
    return (
        f"NoC {noc}'s link {'out of' if axis == 'i' else 'into'} {_tile_names(chip).get((x, y), f'router ({x}, {y})')}"
    )


def _tile_names(chip: Chip) -> dict[tuple[int, int], str]:
    cores = {chip.router(x, y): f"core ({x}, {y})" for x in range(chip.cols) for y in range(chip.rows)}
    return cores | {router: f"DRAM bank {bank}" for bank, routers in enumerate(chip.bank_routers) for router in routers}


def _nodes(chip: Chip, narrator: Narrator, banks: list[float]) -> list[dict[str, Any]]:
    active = {chip.router(*core) for kernel in narrator.program.kernels for core in kernel.cores}
    active.update(router for routers, busy in zip(chip.bank_routers, banks, strict=True) if busy for router in routers)
    names = _tile_names(chip)
    return [
        {"x": x, "y": y, "kind": chip.kind_at(x, y), "active": (x, y) in active, "label": names.get((x, y), "")}
        for y in range(chip.arch.height)
        for x in range(chip.arch.width)
    ]


def _bound(narrator: Narrator, cycles: int, network: list[Load], processors: list[Any], waits: dict[str, float]) -> str:
    """No run can be shorter than the time for which its busiest resource works."""
    loads, issuers = list(network), []
    for kernel, core, end, waited, engines in processors:
        who = f"{narrator.processor(kernel)} on core {narrator.core(core)}"
        if engines:
            loads += [Load(busy, f"the {engine} of {who}") for engine, busy in zip(ENGINES, engines, strict=True)]
        running = end - sum(waited)
        loads.append(Load(running, f"the instructions of {who}"))
        issuers.append(Load(running + waited[ISSUE], f"how fast {who} can start NoC requests"))

    def distance(load: Load) -> str:
        busy = min(max(load.busy_cycles, 1), cycles)
        limit = f"{cycles / busy:.2f} times that limit of {busy / narrator.info.clock_mhz:,.2f} us"
        return f"busy {busy / cycles:.0%} of the time, so the point takes {limit}"

    busiest = max(loads, key=lambda load: load.busy_cycles)
    # Waiting to start a request is also how a full link shows, so links and banks are asked first.
    for load in (busiest, max(issuers, key=lambda load: load.busy_cycles)):
        if load.busy_cycles >= BOUNDING_SHARE * cycles:
            return f"Bound by {load.name}: {distance(load)}."
    wait = max(waits, key=waits.__getitem__)
    return (
        f"Bound by latency: processors spend {waits[wait]:.0%} of their time waiting {WAIT_TEXTS[wait]}, "
        f"and the busiest resource, {busiest.name}, is {distance(busiest)}."
    )
