"""What `prof=1` adds to a point: counters, the chip's loads, a timeline, its critical path, and what bounds it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from xbench.devices.base import Observations
from xbench.devices.spans import write_spans
from xbench.emu._core import WAITS
from xbench.emu.critical_path import REQUESTING, Line, path_lines
from xbench.emu.diagnostics import Narrator, name_cores
from xbench.emu.model.chip import Chip
from xbench.emu.timeline import ENGINES, write_timeline
from xbench.hardware import peaks
from xbench.hardware.arch import Router
from xbench.hardware.program import Compute
from xbench.terminal import counted

# A resource that is busy for less of the run than this is not what holds it up.
BOUNDING_SHARE = 0.6
ISSUE = WAITS.index("noc_issue")


class Load(NamedTuple):
    busy_cycles: float
    name: str
    routers: Sequence[Router] = ()  # where it is on the chip
    links: Sequence[dict[str, Any]] = ()


def profile(
    machine: Any,
    run: Any,
    timeline: Any,
    chip: Chip,
    narrator: Narrator,
    plain: Observations,
    what_if: Sequence[object],
    stem: Path,
) -> Observations:
    """Of `run`, which `machine` has just recorded. `what_if` has the cycles that it takes after each change."""
    cycles = max(machine.cycles(), 1)
    links, banks = machine.loads()
    processors = machine.processor_totals()

    def share(busy_cycles: float) -> float:
        # What a kernel does not wait for, such as a posted write, can go on after it ends.
        return min(busy_cycles / cycles, 1.0)

    link = _link_load(chip, *max(links, key=lambda link: link[-1])) if links else None
    bank = max(range(len(banks)), key=banks.__getitem__)
    lifetimes = max(sum(end - began for _, began, end, *_ in processors), 1)
    waits = {name: sum(waited[n] for *_, waited, _ in processors) / lifetimes for n, name in enumerate(WAITS)}
    loads = [Load(banks[bank], f"DRAM bank {bank}", chip.bank_routers[bank]), *([link] if link else [])]
    lines = path_lines(run.critical_path(), narrator)
    bound, named = _bound(chip, narrator, cycles, loads, processors, lines)
    info = narrator.info
    dram_gbps = sum(machine.traffic()[:2]) / cycles * info.clock_mhz / 1000
    counters = {
        **plain.counters,
        **dict(zip(("l1_read_bytes", "l1_write_bytes", "multicast_bytes"), machine.traffic()[2:], strict=True)),
        "busiest_link": link.name if link else None,
        "busiest_link_share": share(link.busy_cycles) if link else 0.0,
        "busiest_bank": bank if banks[bank] else None,
        "busiest_bank_share": share(banks[bank]),
        **{f"waiting_{name}_share": value for name, value in waits.items()},
        "bound": bound,
        "dram_peak_share": dram_gbps / peaks.dram_gbps(info),
        "matrix_peak_share": machine.matrix_instructions() / (info.cols * info.rows * cycles),
    }
    files = {kind: stem.with_name(f"{stem.name}.{kind}.json") for kind in ("timeline", "chip", "path")}
    dropped = write_timeline(files["timeline"], narrator, processors, *timeline)
    spans = ((narrator.core(site.core), began, end) for site, began, end, *_ in processors)
    files["spans"] = write_spans(stem, spans, "modelled")
    drawing = {
        "width": chip.arch.width,
        "height": chip.arch.height,
        "cycles": cycles,
        "nodes": _nodes(chip, narrator, banks),
        "named": {"name": named.name, "nodes": list(named.routers), "links": list(named.links)},
        "links": [
            {"noc": noc, "x": x, "y": y, "axis": axis, "share": share(busy)}
            for noc, x, y, axis, busy in links
            if axis in "xy"
        ],
    }
    files["chip"].write_text(json.dumps(drawing))
    path = {
        "cycles": cycles,
        "clock_mhz": narrator.info.clock_mhz,
        "lines": [line.stored(narrator) for line in lines],
        "peaks": _peaks(narrator, dram_gbps, counters["dram_peak_share"], counters["matrix_peak_share"]),
        "what_if": what_if,
    }
    files["path"].write_text(json.dumps(path))
    return Observations(counters, files, (*plain.notes, *dropped))


def _peaks(narrator: Narrator, dram_gbps: float, dram_share: float, matrix_share: float) -> str:
    """A sentence, or none if the launch uses neither."""
    info, cores = narrator.info, narrator.info.cols * narrator.info.rows
    parts = [f"DRAM {dram_share:.1%} ({dram_gbps:,.1f} of {peaks.dram_gbps(info):,.0f} GB/s)"] if dram_share else []
    if matrix_share:
        computing = [
            (k.config.fidelity, len(k.cores)) for k in narrator.program.kernels if isinstance(k.config, Compute)
        ]
        fidelities, used = {fidelity for fidelity, _ in computing}, sum(count for _, count in computing)
        peak = peaks.tflops(cores, info.clock_mhz)
        at = " and ".join(f"{peak[name]:,.0f} TFLOPS at {name}" for name in peak if name in fidelities)
        in_use = f", and {matrix_share * cores / used:.1%} on the {counted(used, 'core')} in use" * (used < cores)
        parts.append(f"the matrix unit {matrix_share:.1%} of {at}{in_use}")
    return f"Of the chip's peak: {'; '.join(parts)}." if parts else ""


def _link_load(chip: Chip, noc: int, x: int, y: int, axis: str, busy: float) -> Load:
    if axis in "xy":
        name = f"NoC {noc}'s {'+-'[noc]}{axis} link from router ({x}, {y})"
        return Load(busy, name, links=[{"noc": noc, "x": x, "y": y, "axis": axis}])
    tile = _tile_names(chip).get((x, y), f"router ({x}, {y})")
    return Load(busy, f"NoC {noc}'s link {'out of' if axis == 'i' else 'into'} {tile}", [(x, y)])


def _tile_names(chip: Chip) -> dict[tuple[int, int], str]:
    cores = {chip.router(x, y): f"core ({x}, {y})" for x in range(chip.cols) for y in range(chip.rows)}
    return cores | {router: f"DRAM bank {bank}" for bank, routers in enumerate(chip.bank_routers) for router in routers}


def _nodes(chip: Chip, narrator: Narrator, banks: list[float]) -> list[dict[str, Any]]:
    active = {chip.router(*core) for kernel in narrator.program.kernels for core in kernel.cores}
    active.update(router for routers, busy in zip(chip.bank_routers, banks, strict=True) if busy for router in routers)
    names = _tile_names(chip)
    cores = {chip.router(x, y): (x, y) for x in range(chip.cols) for y in range(chip.rows)}
    return [
        {"x": x, "y": y, "kind": chip.kind_at(x, y), "active": (x, y) in active, "label": names.get((x, y), "")}
        | ({"core": cores[x, y]} if (x, y) in cores else {})
        for y in range(chip.arch.height)
        for x in range(chip.arch.width)
    ]


def _bound(
    chip: Chip, narrator: Narrator, cycles: int, network: list[Load], processors: list[Any], path: list[Line]
) -> tuple[str, Load]:
    """A sentence, and what it names. No run can be shorter than the time for which its busiest resource works."""
    loads, issuers = list(network), []
    for site, began, end, waited, engine_cycles in processors:
        core = narrator.core(site.core)
        who, here = f"{narrator.processor(site.kernel, site.thread)} on core {core}", [chip.router(*core)]
        if engine_cycles:
            name = f"the {ENGINES[site.thread]} of {narrator.processor(site.kernel)} on core {core}"
            loads.append(Load(engine_cycles, name, here))
        running = end - began - sum(waited)
        its_own = (line for line in path if line.activity.kernel == site.kernel and core in line.cores)
        requesting = sum(line.cycles for line in its_own if line.activity.doing == REQUESTING)
        loads.append(Load(running - requesting, f"the instructions of {who}", here))
        issuers.append(Load(running + waited[ISSUE], f"how fast {who} can start NoC requests", here))

    def distance(load: Load) -> str:
        busy = min(max(load.busy_cycles, 1), cycles)
        limit = f"{cycles / busy:.2f} times that limit of {busy / narrator.info.clock_mhz:,.2f} us"
        return f"busy {busy / cycles:.0%} of the time, so the point takes {limit}"

    busiest = max(loads, key=lambda load: load.busy_cycles)
    # A compute kernel's threads also spend time on their calls' instructions, and on each other.
    for number, kernel in enumerate(narrator.program.kernels):
        own = [line for line in path if line.activity.kernel == number and not line.awaited]
        if kernel.config.processor == "trisc" and (cores := {core for line in own for core in line.cores}):
            name = f"how fast {narrator.processor(number)} on {name_cores(cores)} can get through its calls"
            issuers.append(Load(sum(line.cycles for line in own), name, [chip.router(*core) for core in sorted(cores)]))
    # Waiting to start a request is also how a full link shows, so links and banks are asked first.
    for load in (busiest, max(issuers, key=lambda load: load.busy_cycles)):
        if load.busy_cycles >= BOUNDING_SHARE * cycles:
            return f"Bound by {load.name}: {distance(load)}.", load
    resource = f"the busiest resource, {busiest.name}, is {distance(busiest)}"
    if not (wait := next((line for line in path if line.awaited), None)):
        return f"Bound by latency: {resource}.", busiest
    waiter = f"{narrator.processor(wait.activity.kernel)} on {name_cores(wait.cores)}"
    sentence = (
        f"Bound by latency: the critical path's longest wait is at {wait.activity.place}, with {waiter} "
        f"{wait.activity.doing}, for {wait.awaited}; {resource}."
    )
    return sentence, Load(wait.cycles, waiter, [chip.router(*core) for core in sorted(wait.cores)])
