"""A comparison as a table for the terminal, Markdown, CSV or JSON."""

import csv
import io
import json
import math
from collections.abc import Sequence
from typing import Any

from xbench.analysis.comparison import MODELLED, Comparison, Pair
from xbench.analysis.summary import conclusions, heading, records
from xbench.analysis.text import markdown, number, one_line, show, spreadsheet
from xbench.tables import Cell, print_table

# A table gives a message's first line, up to this long. CSV, JSON and the report give all of it.
MAX_MESSAGE = 100
COLOURS = {"faster": "green", "fixed": "green", "unsure": "yellow"} | dict.fromkeys(
    ("slower", "newly_failing", "failing"), "red"
)
VERIFIED = {(True, True): "both", (True, False): "only A", (False, True): "only B", (False, False): "NO"}


def _cells(o: Pair, axes: Sequence[str]) -> list[str]:
    params = o.params
    first_line = o.message.partition("\n")[0][:MAX_MESSAGE]
    return [
        *(show(params[name]) if name in params else "-" for name in axes),
        number(o.time_a and o.time_a.time),
        number(o.time_b and o.time_b.time),
        "-" if o.ratio is None else f"{o.ratio:.3f}",
        "-" if o.ratio_low == o.ratio_high else f"{o.ratio_low:.3f}..{o.ratio_high:.3f}",
        o.verdict or "-",
        "-" if o.bit_identical is None else "yes" if o.bit_identical else "NO",
        VERIFIED[bool(o.a and o.a.verified), bool(o.b and o.b.verified)],
        first_line if first_line == o.message else first_line + " ...",
    ]


def _columns(comparison: Comparison, axes: Sequence[str]) -> list[Sequence[str]]:
    """Each with its title first. The interval and the message are left out where no point has one."""
    outcomes = comparison.outcomes
    titles = [
        *axes,
        "A modelled us" if any(o.timing_a == MODELLED for o in outcomes) else "A us",
        "B modelled us" if any(o.timing_b == MODELLED for o in outcomes) else "B us",
        "B/A",
        f"{comparison.thresholds.confidence * 100:g}% interval",
        "verdict",
        "bit-identical",
        "verified",
        "message",
    ]
    columns = list(zip(titles, *(_cells(outcome, axes) for outcome in outcomes), strict=True))
    optional = (len(axes) + 3, len(titles) - 1)
    return [cells for index, cells in enumerate(columns) if index not in optional or set(cells[1:]) - {"", "-"}]


def print_as_table(exp: str, comparison: Comparison, axes: Sequence[str]) -> None:
    headers, *rows = zip(*_columns(comparison, axes), strict=True)
    verdict = headers.index("verdict", len(axes))
    cells = ([*row[:verdict], Cell(row[verdict], COLOURS.get(row[verdict])), *row[verdict + 1 :]] for row in rows)
    print(*map(one_line, heading(exp, comparison)), sep="\n")
    print_table(headers, cells, left=range(len(axes) + 3, len(headers)))
    print(*map(one_line, conclusions(comparison, axes)), sep="\n")


def as_markdown(exp: str, comparison: Comparison, axes: Sequence[str]) -> str:
    columns = _columns(comparison, axes)
    rows = ["| " + " | ".join(map(markdown, row)) + " |" for row in zip(*columns, strict=True)]
    rows.insert(1, "|" + "---|" * len(columns))
    above = [f"- {markdown(line)}" for line in heading(exp, comparison)]
    below = [f"- {markdown(line)}" for line in (*conclusions(comparison, axes), *comparison.notes)]
    return "\n".join([*above, "", *rows, "", *below]) + "\n"


def as_csv(comparison: Comparison) -> str:
    def cell(value: Any) -> Any:
        return value if value is None or type(value) in (int, float) else spreadsheet(show(value))

    header, rows = records(comparison)
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no new cell inside a text.
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
        map(cell, row) for row in (header, *rows)
    )
    return text.getvalue()


def _finite(value: Any) -> Any:
    """JSON has no infinity, and a parameter may."""
    if isinstance(value, list):
        return [_finite(item) for item in value]
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def as_json(comparison: Comparison) -> str:
    header, rows = records(comparison)
    objects = [json.dumps(dict(zip(header, map(_finite, row), strict=True)), allow_nan=False) for row in rows]
    return "[\n" + ",\n".join(objects) + "\n]\n"
