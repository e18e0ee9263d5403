"""A run's critical path by source line: where its cycles are spent or waited out, and for whom."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

from xbench.emu._core import WAITS
from xbench.emu.diagnostics import Narrator, name_cores
from xbench.emu.places import named
from xbench.emu.timeline import ENGINES, wait_name
from xbench.hardware.tensors import Core

# Waits that the processor's own requests end.
OWN_WAITS = ("read_barrier", "write_barrier")
REQUESTING = "starting a NoC request"
# The functions and methods of the kernel API that do so.
_REQUEST = re.compile(r"(async_(read|write)|inline_dw_write|semaphore_(inc|set_\w))(?!.*(barrier|flushed))")


class Kind(IntEnum):
    """As profile::Activity::Kind."""

    RUNNING = 0
    WAIT = 1
    ENGINE = 2
    START = 3


class Activity(NamedTuple):
    kernel: int
    place: str
    doing: str
    awaited: str | None  # what ended a wait


@dataclass
class Line:
    """One activity at one line, on any cores."""

    activity: Activity
    cycles: float = 0
    waits: Counter[int] = field(default_factory=Counter)  # by core
    cores: set[Core] = field(default_factory=set)
    signallers: set[Core] = field(default_factory=set)

    @property
    def waited(self) -> int:
        """On the core that waits longest, since cores wait side by side."""
        return max(self.waits.values(), default=0)

    @property
    def awaited(self) -> str | None:
        elsewhere = self.signallers and self.signallers != self.cores
        return f"{self.activity.awaited} on {name_cores(self.signallers)}" if elsewhere else self.activity.awaited

    def stored(self, narrator: Narrator) -> dict[str, Any]:
        file, _, number = self.activity.place.rpartition(":")
        return {
            "file": file if number.isdigit() else self.activity.place,
            "line": int(number) if number.isdigit() else None,
            "kernel": narrator.program.kernels[self.activity.kernel].name,
            "cycles": round(self.cycles),
            "waited": self.waited,
            "doing": self.activity.doing,
            "for": self.awaited,
            "cores": name_cores(self.cores),
        }


def path_lines(entries: Sequence[Any], narrator: Narrator) -> list[Line]:
    """The weightiest first. Their `cycles` add up to the run's."""

    @functools.cache
    def locate(kernel: int, thread: int, pc: int, ra: int) -> str:
        return named(narrator.binaries[kernel][thread].locate(pc, ra), narrator.program.kernels[kernel])

    def place(site: Any) -> str:
        return locate(site.kernel, site.thread, site.pc, site.ra)

    lines: dict[Activity, Line] = {}
    for site, kind, name, detail, signal, over_dram, cycles, waited in entries:
        doing, awaited = "running", None
        if kind == Kind.RUNNING and _REQUEST.search(narrator.binary(site).api_call(site.pc, site.ra) or ""):
            doing = REQUESTING
        elif kind == Kind.ENGINE:
            doing = f"in the {ENGINES[name]}"
        elif kind == Kind.START:
            doing = "waiting to be started"
        elif kind == Kind.WAIT:
            doing = wait_name(WAITS[name], detail)
            if WAITS[name].startswith("cb_") and (cb := narrator.cb(site.core, detail)) and cb.name != str(cb.index):
                doing += f" ('{cb.name}')"
            if WAITS[name] in OWN_WAITS:
                awaited = f"the {'DRAM' if over_dram else 'L1'} request at {place(signal)}"
            elif signal:
                awaited = f"'{narrator.program.kernels[signal.kernel].name}' at {place(signal)}"
        activity = Activity(site.kernel, place(site), doing, awaited)
        line = lines.setdefault(activity, Line(activity))
        line.cycles += cycles
        line.cores.add(narrator.core(site.core))
        if signal and WAITS[name] not in OWN_WAITS:
            line.waits[site.core] += waited
            line.signallers.add(narrator.core(signal.core))
    kept = (line for line in lines.values() if round(line.cycles) or line.waited)
    return sorted(kept, key=lambda line: -max(line.cycles, line.waited))
