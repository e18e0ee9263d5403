"""The stages of a launch, and which of them a profile makes free to show what each costs."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from xbench.emu.diagnostics import Narrator
from xbench.emu.timeline import Kind

READS, WRITES, COMPUTE = "reads", "writes", "compute"
# The kernel API's calls that a stub would leave out. Barriers stay.
_CALLS = {stage: re.compile(rf"async_{stage[:-1]}(?!.*(barrier|flushed))") for stage in (READS, WRITES)}


class Free(NamedTuple):
    stages: frozenset[str] = frozenset()
    zone: bytes | None = None

    def apply(self, launch: Any, narrator: Narrator) -> None:
        """To the core's launch, which has its kernels."""
        launch.make_free(READS in self.stages, WRITES in self.stages, COMPUTE in self.stages, self.zone)
        calls = [pattern for stage, pattern in _CALLS.items() if stage in self.stages]
        for number, (binary, *other_threads) in enumerate(narrator.binaries):
            if not other_threads and (spans := [span for pattern in calls for span in binary.inlined(pattern)]):
                launch.make_code_free(number, [(span.start, span.stop) for span in spans])


def stage_table(machine: Any, narrator: Narrator) -> Iterator[tuple[str, Free]]:
    """For the stages of the launch that `machine` has just run."""
    computes = any(kernel.config.processor == "trisc" for kernel in narrator.program.kernels)
    has = zip((READS, WRITES, COMPUTE), (*machine.data_requests(), computes), strict=True)
    stages = [stage for stage, is_there in has if is_there]
    yield from ((f"{stage} free", Free(frozenset([stage]))) for stage in stages)
    if len(stages) > 1:
        yield from ((f"{stage} alone", Free(frozenset(stages) - {stage})) for stage in stages)
    if stages:
        yield "synchronisation only", Free(frozenset(stages))


def zones(timeline: Any) -> list[bytes]:
    """The names of those that the launch entered."""
    spans, names, _ = timeline
    return [names[name] for name in dict.fromkeys(name for _, kind, name, *_ in spans if kind == Kind.ZONE)]
