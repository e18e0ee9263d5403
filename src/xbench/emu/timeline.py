"""A run as a Chrome trace, which Perfetto opens. A core is a process, and each processor has tracks in it."""

import json
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from xbench.emu._core import WAITS, semaphore_at
from xbench.emu.diagnostics import Narrator, decode

WAIT_TEXTS = {
    "noc_issue": "to start a NoC request",
    "read_barrier": "at a read barrier",
    "write_barrier": "at a write barrier",
    "semaphore": "on a semaphore",
    "cb_space": "for room in a CB",
    "cb_data": "for data in a CB",
    "polling": "in a polling loop",
    "compute": "for the Tensix or another thread",
}
ENGINES = ("unpacker", "math unit", "packer")
SHOWN = STATE, ZONES, ENGINE = range(3)  # by the tracks of one processor


class Kind(IntEnum):
    """As Journal::Span::Kind."""

    WAIT = 0
    ZONE = 1
    MARK = 2
    ENGINE = 3


def write_timeline(
    path: Path,
    narrator: Narrator,
    processors: Sequence[Any],
    spans: Sequence[Any],
    names: Sequence[bytes],
    dropped: int,
) -> list[str]:
    """Returns notes for the user."""
    events = _Events(narrator, [decode(name) for name in names])
    with path.open("w", encoding="utf-8") as file:
        file.write('{"displayTimeUnit": "ns", "otherData": {"timing": "modelled, not measured"}, "traceEvents": [\n')
        file.write(",\n".join(map(json.dumps, events.all(processors, spans, complete=not dropped))))
        file.write("\n]}\n")
    return [f"The timeline stops after {len(spans):,} spans, and lacks the last {dropped:,}."] if dropped else []


class _Track(NamedTuple):
    core: int
    kernel: int
    thread: int  # or the engine that it drives
    shows: int


class _Events:
    def __init__(self, narrator: Narrator, names: Sequence[str]) -> None:
        self._narrator = narrator
        self._names = names
        self._tracks: set[_Track] = set()

    def all(self, processors: Sequence[Any], spans: Sequence[Any], complete: bool) -> Iterator[dict[str, Any]]:
        # From its start on, a processor runs whenever it does not wait.
        reached = {_Track(site.core, site.kernel, site.thread, STATE): began for site, began, *_ in processors}
        for site, kind, name, detail, begin, end in spans:
            state = _Track(site.core, site.kernel, site.thread, STATE)
            if kind == Kind.WAIT:
                if begin > (since := reached[state]):
                    yield self._slice(state, "running", since, begin)
                reached[state] = end
                yield self._slice(state, wait_name(WAITS[name], detail), begin, end)
            elif kind == Kind.ENGINE:
                yield self._slice(state._replace(thread=name, shows=ENGINE), ENGINES[name], begin, end)
            else:
                event = self._slice(state._replace(shows=ZONES), self._names[name], begin, end)
                yield event if kind == Kind.ZONE else event | {"ph": "i", "s": "t", "args": {"value": detail}}
        for site, _, end, *_ in processors if complete else ():
            state = _Track(site.core, site.kernel, site.thread, STATE)
            if end > (since := reached[state]):
                yield self._slice(state, "running", since, end)
        yield from self._labels()

    def _slice(self, track: _Track, name: str, begin: int, end: int) -> dict[str, Any]:
        self._tracks.add(track)
        # Perfetto counts whole nanoseconds. Rounding both ends alike keeps neighbours from overlapping.
        start, stop = (round(cycle * 1000 / self._narrator.info.clock_mhz) for cycle in (begin, end))
        return {"ph": "X", "name": name, **self._ids(track), "ts": start / 1000, "dur": (stop - start) / 1000}

    def _ids(self, track: _Track) -> dict[str, int]:
        """Perfetto keeps 0 for itself, and wants a thread's id to differ from those in other processes."""
        kernel = track.core * len(self._narrator.program.kernels) + track.kernel + 100
        return {"pid": track.core + 1, "tid": (kernel * len(ENGINES) + track.thread) * len(SHOWN) + track.shows}

    def _labels(self) -> Iterator[dict[str, Any]]:
        for core in sorted({track.core for track in self._tracks}):
            name = f"modelled core {self._narrator.core(core)}"
            yield {"ph": "M", "name": "process_name", "pid": core + 1, "args": {"name": name}}
            yield {"ph": "M", "name": "process_sort_index", "pid": core + 1, "args": {"sort_index": core}}
        for track in sorted(self._tracks):
            yield {"ph": "M", "name": "thread_name", **self._ids(track), "args": {"name": self._name(track)}}

    def _name(self, track: _Track) -> str:
        if track.shows == ENGINE:
            return f"{self._narrator.processor(track.kernel)} {ENGINES[track.thread]}"
        return self._narrator.processor(track.kernel, track.thread) + (" zones" if track.shows == ZONES else "")


def wait_name(wait: str, detail: int) -> str:
    text = f"waiting {WAIT_TEXTS[wait]}"
    if wait.startswith("cb_"):
        return text.replace("a CB", f"CB {detail}")
    if not detail or wait not in ("semaphore", "polling"):
        return text
    word = f"L1 {detail:#x}" if (semaphore := semaphore_at(detail)) is None else f"semaphore {semaphore}"
    return f"waiting on {word}" if wait == "semaphore" else f"polling {word}"
