"""What a file's lines say was launched: in which order and region, on all of its chips together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from xbench.analysis.rows import MODELLED
from xbench.analysis.signatures import Signature
from xbench.analysis.text import listing
from xbench.digests import digest_of
from xbench.errors import UserError
from xbench.profiler_csv import columns
from xbench.profiler_csv.lines import Line
from xbench.terminal import counted

# Each chip's time includes its wait for the others to start, so the longest says little.
_COLLECTIVE = re.compile("AllGather|ReduceScatter|AllReduce")
# An op cannot start this long before the one before it ends. If it seems to, its timestamps are another's.
IMPOSSIBLE_GAP_NS = -1e6
TIMINGS = ("profiler", MODELLED, "stamps", "trace", "kernel", "host")


class Launch(NamedTuple):
    op: str
    described: str  # a digest of all that the line says of its program, but for the cores
    signature: Signature
    builds: str  # a digest of its kernels' hashes
    region: str | None
    ns: float | None


@dataclass
class Recording:
    launches: list[Launch] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)  # by column: what holds for the whole file
    chips: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Entry(NamedTuple):
    started: float | None
    chip: int
    launch: Launch | str  # or a signpost


def read_recording(lines: Iterable[Line], only_chip: int | None) -> Recording:
    entries, on_host, is_replayed = list[_Entry](), Counter[str](), False
    facts, known = defaultdict[str, dict[str, None]](dict), dict[object, Launch]()
    durations = set[bool]()
    for line in lines:
        cells = line.cells
        op, kind = re.sub(r"^'(?=\s*[-=+@])", "", cells.get(columns.OP, "")), cells.get(columns.TYPE, "").lower()
        if not op:
            raise UserError(f"{line.place} has no {columns.OP}. Remove the lines that were added to the profiler's.")
        if kind == columns.SIGNPOST:
            entries.append(_Entry(line.number(columns.STARTED), 0, op))
        elif kind not in ("", columns.ON_DEVICE) and not line.number(columns.DURATION):
            on_host[op] += 1
        elif line.number(columns.DURATION) or cells.get(columns.REPLAY) or not cells.get(columns.TRACE):
            if not kind and columns.TYPE in cells:
                raise UserError(f"{line.place} has no {columns.TYPE}. Remove the lines that were added to the file.")
            is_replayed |= bool(cells.get(columns.REPLAY))
            durations.add(bool(re.search(r"[.,]000$", cells[columns.DURATION])))
            for name, value in _facts(line, op).items():
                facts[name][value] = None
            chip = int(line.number(columns.DEVICE) or 0)
            entries.append(_Entry(line.number(columns.STARTED), chip, _launch(line, op, known)))
    if durations == {True}:
        raise UserError(f"Each {columns.DURATION} ends in .000 or ,000, which may be thousands. Save them as plain.")
    # A replay's lines carry the host's times of its capture.
    if not is_replayed and all(entry.started is not None for entry in entries):
        entries.sort(key=lambda entry: entry.started or 0)
    chips = sorted({entry.chip for entry in entries if isinstance(entry.launch, Launch)})
    if only_chip is not None and only_chip not in chips:
        raise UserError(f"The file has no op on device {only_chip}, only on {listing([*map(str, chips)]) or 'none'}.")
    chips = chips if only_chip is None else [only_chip]
    recording = Recording(_merged(entries, chips), _agreed(facts), chips)
    if len(chips) > 1:
        recording.notes.append(
            f"An op that ran on several of the {len(chips)} devices counts once, with its longest time, or for a "
            "collective its mean. --device-id takes one device."
        )
    if on_host:
        names = listing(list(on_host))
        recording.notes.append(f"Left out, as they ran on the host: {counted(on_host.total(), 'call')} of {names}.")
    return recording


def _facts(line: Line, op: str) -> dict[str, str]:
    timing = MODELLED if op.startswith(columns.MODELLED_MARK) else line.cells.get(columns.TIMING, "").lower()
    if timing and timing not in TIMINGS:
        raise UserError(f"{line.place}: {columns.TIMING} is '{timing[:40]}', and not one of {listing(TIMINGS)}.")
    facts = {name: line.cells.get(name, "") for name in (columns.MODEL, columns.CHIP)}
    facts |= {columns.ARCH: line.cells.get(columns.ARCH, "").lower(), columns.TIMING: timing or TIMINGS[0]}
    facts[columns.GRID] = f"{cores:.0f}" if (cores := line.number(columns.GRID)) else ""
    return {name: value for name, value in facts.items() if value}


def _agreed(facts: dict[str, dict[str, None]]) -> dict[str, str]:
    # A sub-device has fewer cores than its chip.
    grid = {columns.GRID: max(cores, key=int)} if (cores := facts.pop(columns.GRID, None)) else {}
    for name, values in facts.items():
        if len(values) > 1:
            raise UserError(f"The file mixes {listing(list(values))} in {name}, and their times cannot be summed.")
    return grid | {name: next(iter(values)) for name, values in facts.items()}


def _launch(line: Line, op: str, known: dict[object, Launch]) -> Launch:
    """`known` keeps each program's first, so that its long cells are parsed once."""
    cores, ns, gap = (line.number(name) for name in (columns.CORES, columns.DURATION, columns.GAP))
    if re.fullmatch(r"\d([.,]\d{0,3})?[eE].*", text := line.cells[columns.DURATION]):
        raise UserError(f"{line.place}: {columns.DURATION} was rounded to {text}. Save it as a plain number.")
    if ns is not None and (ns <= 0 or (gap or 0) < min(IMPOSSIBLE_GAP_NS, -ns / 2)):
        ns = None
    op = op.removeprefix(columns.MODELLED_MARK)
    key = (op, cores, *(cell for name, cell in line.cells.items() if columns.describes_program(name)))
    if key not in known:
        signature = columns.read_signature_from(line.cells, int(cores) if cores else None)
        builds = digest_of(*(sorted(re.findall(r"'(.*?)'", line.cells.get(name, ""))) for name in columns.BUILDS))
        known[key] = Launch(op, digest_of(op, builds, signature._replace(cores=None)), signature, builds, None, None)
    return known[key]._replace(ns=ns)


def _merged(entries: Sequence[_Entry], chips: Sequence[int]) -> list[Launch]:
    """A chip's n-th launch of an op is the same call as another chip's n-th."""
    calls: dict[tuple[str, int], list[Launch]] = defaultdict(list)
    so_far, region = Counter[tuple[int, str]](), None
    for _, chip, launch in entries:
        if isinstance(launch, str):
            region = launch
        elif chip in chips:
            so_far[chip, launch.op] += 1
            calls[launch.op, so_far[chip, launch.op]].append(launch._replace(region=region))
    merged = []
    for first, *others in calls.values():
        times = [each.ns for each in (first, *others) if each.ns is not None]
        combine = fmean if _COLLECTIVE.search(first.op) else max
        merged.append(first._replace(ns=combine(times) if len(times) > len(others) else None))
    return merged
