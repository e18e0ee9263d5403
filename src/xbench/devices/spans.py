"""When each core starts and ends within a launch, as `prof=1` stores it for any device."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from xbench.hardware.tensors import Core

How = Literal["modelled", "measured", "simulated"]


class Spans(NamedTuple):
    timing: How
    cores: list[tuple[int, int, int, int]]  # x, y, start and end, in cycles from the launch's first start


def write_spans(stem: Path, processors: Iterable[tuple[Core, int, int]], how: How) -> Path:
    """A core lasts from its first processor's start to its last one's end."""
    found: dict[Core, tuple[int, int]] = {}
    for core, start, end in processors:
        first, last = found.get(core, (start, end))
        found[core] = min(first, start), max(last, end)
    path = stem.with_name(f"{stem.name}.spans.json")
    path.write_text(json.dumps(Spans(how, [(*core, *span) for core, span in sorted(found.items())])._asdict()))
    return path
