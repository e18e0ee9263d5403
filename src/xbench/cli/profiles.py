"""The few lines that a run prints of a point's critical path."""

import json
from pathlib import Path
from typing import Any

SHOWN_LINES, SHOWN_WAITS, SHOWN_CHANGES = 4, 2, 4
# Of the point's time. A smaller wait or gain is not worth a line.
LEAST_SHARE = 0.01


def path_summary(file: Path) -> list[str]:
    path = json.loads(file.read_bytes())
    total = max(path["cycles"], 1)

    def top(key: str, count: int) -> list[str]:
        lines = sorted(path["lines"], key=lambda line: -line[key])[:count]
        return [f"  {line[key] / total:4.0%}  {_words(line)}" for line in lines if line[key] >= LEAST_SHARE * total]

    summary = [f"The critical path's {path['cycles']:,} cycles go on:", *top("cycles", SHOWN_LINES)]
    if waits := top("waited", SHOWN_WAITS):
        summary += ["Meanwhile its longest waits for other kernels are:", *waits]
    changes = sorted(path["what_if"], key=lambda change: change["cycles"])
    gains = [change for change in changes if change["cycles"] <= (1 - LEAST_SHARE) * total]
    if changes:
        summary.append("What if, as modelled:")
    for change in gains[:SHOWN_CHANGES]:
        time_us = change["cycles"] / path["clock_mhz"]
        summary.append(f"  {change['cycles'] / total - 1:4.0%}  {time_us:,.3f} us with {change['change']}")
    if useless := changes[len(gains) :]:
        summary.append(f"  No gain with {'; '.join(change['change'] for change in useless)}")
    return summary


def _words(line: dict[str, Any]) -> str:
    place = f"{line['file']}:{line['line']}" if line["line"] else line["file"]
    awaited = f", for {line['for']}" if line["for"] else ""
    return f"{place}, '{line['kernel']}' on {line['cores']}: {line['doing']}{awaited}"
