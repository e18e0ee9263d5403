"""The few lines that a run prints of a point's profile."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from xbench.devices.spans import Spans

SHOWN_LINES, SHOWN_WAITS, SHOWN_CHANGES = 4, 2, 4
# Of the point's time. A smaller wait or gain is not worth a line.
LEAST_SHARE = 0.01


def path_summary(file: Path) -> list[str]:
    path = json.loads(file.read_bytes())
    total = max(path["cycles"], 1)

    def top(key: str, count: int) -> list[str]:
        lines = sorted(path["lines"], key=lambda line: -line[key])[:count]
        return [f"  {line[key] / total:4.0%}  {_words(line)}" for line in lines if line[key] >= LEAST_SHARE * total]

    def timed(change: dict[str, Any]) -> str:
        time_us = change["cycles"] / path["clock_mhz"]
        return f"  {round(100 * (change['cycles'] / total - 1)):4}%  {time_us:,.3f} us with {change['change']}"

    summary = [path["peaks"]] if path["peaks"] else []
    summary += [f"The critical path's {path['cycles']:,} cycles go on:", *top("cycles", SHOWN_LINES)]
    if waits := top("waited", SHOWN_WAITS):
        summary += ["Meanwhile its longest waits for other kernels are:", *waits]
    if ablated := [change for change in path["what_if"] if change["kind"] != "design"]:
        summary += ["By stage, as modelled:", *map(timed, ablated)]
    changes = sorted((one for one in path["what_if"] if one["kind"] == "design"), key=lambda one: one["cycles"])
    gains = [change for change in changes if change["cycles"] <= (1 - LEAST_SHARE) * total]
    if changes:
        summary.append("What if, as modelled:")
    summary += map(timed, gains[:SHOWN_CHANGES])
    if useless := changes[len(gains) :]:
        summary.append(f"  No gain with {'; '.join(change['change'] for change in useless)}")
    return summary


def span_grids(file: Path) -> Iterator[str]:
    """Each has the cores as they lie on the chip."""
    timing, cores = Spans(**json.loads(file.read_bytes()))
    columns, rows = (sorted({core[axis] for core in cores}) for axis in (0, 1))
    width = max(len(f"{max(end for *_, end in cores):,}"), 3) + 1
    values = {(x, y): (start, end, end - start) for x, y, start, end in cores}
    for which, name in enumerate(("start", "end", "span")):
        own = {core: f"{three[which]:,}" for core, three in values.items()}
        least, most = (choose(three[which] for three in values.values()) for choose in (min, max))
        yield f"Each core's {name}, in {timing} cycles: {least:,}" + f" to {most:,}" * (least < most)
        if least < most:
            yield "      " + "".join(f"x={x}".rjust(width + 1) for x in columns)
            yield from (f"  y={y:<2}" + "".join(own.get((x, y), ".").rjust(width + 1) for x in columns) for y in rows)


def _words(line: dict[str, Any]) -> str:
    place = f"{line['file']}:{line['line']}" if line["line"] else line["file"]
    awaited = f", for {line['for']}" if line["for"] else ""
    return f"{place}, '{line['kernel']}' on {line['cores']}: {line['doing']}{awaited}"
