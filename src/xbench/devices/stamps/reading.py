"""One launch's stamps, on one clock."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from xbench.devices.stamps.pad import GATE, PROCESSORS, RECORD_WORDS, nearest_difference, whole_clock
from xbench.errors import Invalid
from xbench.hardware.tensors import Core

# A stamp and the whole clock beside it are a few loads apart. Words that a kernel wrote over will not be.
MOST_GAP = 2**16


class Stamped(NamedTuple):
    """A program whose kernels have `stamped_source`."""

    launch: Callable[[], object]  # runs it to its end
    kernels: Mapping[tuple[Core, str], str]  # the name of the kernel on each core's brisc, ncrisc or trisc

    @property
    def cores(self) -> list[Core]:
        return sorted({core for core, _ in self.kernels})


class Span(NamedTuple):
    core: Core
    processor: str
    kernel: str
    start: int
    end: int


class Reading(NamedTuple):
    """Cycles count from the first start."""

    spans: tuple[Span, ...]
    origin: int  # that start, on the first core's clock

    @property
    def cycles(self) -> int:
        return max(span.end for span in self.spans)

    @property
    def last_start(self) -> int:
        return max(span.start for span in self.spans)

    @property
    def start_skew(self) -> int:
        """From the first core's start to the last one's."""
        return max({span.core: span.start for span in sorted(self.spans, key=lambda span: -span.start)}.values())


def decode(program: Stamped, pads: np.ndarray, offsets: np.ndarray) -> Reading:
    """The arrays have a row for each of the program's cores."""
    cores = program.cores
    records = pads[:, :GATE].reshape(len(cores), len(PROCESSORS), RECORD_WORDS)
    lead = nearest_difference(records[..., 2] - records[..., 0])
    lag = nearest_difference(records[..., 4] - records[..., 3])
    starts = whole_clock(records[..., :2]) + lead - offsets[:, None]
    ends = whole_clock(records[..., 4:]) - lag - offsets[:, None]
    is_written = np.count_nonzero(records, axis=2) > 0
    # On ttsim a compute thread can read the clock twice in the cycle in which it ends.
    is_sound = (lead > 0) & (lag >= 0) & (np.maximum(lead, lag) < MOST_GAP) & (starts <= ends)

    rows = {core: row for row, core in enumerate(cores)}
    spans = []
    for (core, processor), kernel in program.kernels.items():
        row = rows[core]
        # The emulator runs a compute kernel's three threads as one.
        written = [n for n, name in enumerate(PROCESSORS) if name.startswith(processor) and is_written[row, n]]
        if not written or not is_sound[row, written].all():
            raise Invalid(
                f"the stamps of kernel '{kernel}' on core {core} are missing or were written over. "
                "Does a kernel write to L1 that is not its own? device.timing=trace needs no stamps."
            )
        spans += [Span(core, PROCESSORS[n], kernel, int(starts[row, n]), int(ends[row, n])) for n in written]
    first = min(span.start for span in spans)
    return Reading(tuple(span._replace(start=span.start - first, end=span.end - first) for span in spans), first)
