"""A comparison as a table for the terminal, Markdown, CSV or JSON."""

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xbench.analysis import with_dispatch
from xbench.analysis.comparison import Comparison, Pair
from xbench.analysis.diffs import unified_diff
from xbench.analysis.rows import MODELLED
from xbench.analysis.summary import conclusions, heading, records
from xbench.analysis.text import label, markdown, number, one_line, show, spreadsheet
from xbench.cli.output import as_json
from xbench.findings import Findings
from xbench.results.sources import read_sources
from xbench.tables import Cell, print_table
from xbench.terminal import printable, say

NAME = "xb_name"
COLOURS = {
    **dict.fromkeys(("faster", "fixed"), "green"),
    **dict.fromkeys(("unsure", "faster?", "slower?"), "yellow"),
    **dict.fromkeys(("slower", "newly_failing", "failing"), "red"),
}
VERIFIED = {(True, True): "both", (True, False): "only A", (False, True): "only B", (False, False): "NO"}


def print_comparison(exp: str, comparison: Comparison, format: str) -> list[str]:
    """Returns what is left to say on standard error."""
    axes = comparison.axes + [NAME] * any(pair.name for pair in comparison.pairs)
    if format == "table":
        _print_table(exp, comparison, axes)
    elif format == "markdown":
        print(_as_markdown(exp, comparison, axes), end="")
    else:
        print(_as_json(comparison) if format == "json" else _as_csv(comparison), end="")
        return [*heading(exp, comparison), *conclusions(comparison), *comparison.notes]
    return list(comparison.notes)


def print_diff(outputs: Path, comparison: Comparison, format: str) -> None:
    before, after = (read_sources(outputs, side.results) for side in (comparison.a, comparison.b))
    patch = printable("\n".join(unified_diff(before, after))) or "The sources are the same."
    if format == "table":
        print(f"\n{patch}")
    elif format == "markdown":
        print(f"\n{_fenced(patch, 'diff')}")
    else:
        say(patch)


def _fenced(text: str, language: str) -> str:
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _cells(pair: Pair, axes: Sequence[str], findings: Findings) -> list[str]:
    params = pair.params | ({NAME: pair.name} if pair.name else {})
    return [
        *(show(params[name]) if name in params else "-" for name in axes),
        number(pair.time_a and pair.time_a.time),
        number(pair.time_b and pair.time_b.time),
        "-" if pair.ratio is None else f"{pair.ratio:.3f}",
        "-" if pair.ratio_low == pair.ratio_high else f"{pair.ratio_low:.3f}..{pair.ratio_high:.3f}",
        (pair.verdict or "-") + "?" * (pair.is_trusted is False),
        "-" if pair.bit_identical is None else "yes" if pair.bit_identical else "NO",
        VERIFIED[bool(pair.a and pair.a.verified), bool(pair.b and pair.b.verified)],
        findings.cell(label(params, axes) or "the only point", pair.message),
    ]


def _columns(comparison: Comparison, axes: Sequence[str], findings: Findings) -> list[Sequence[str]]:
    """Each with its title first. The interval and the message are left out where no point has one."""
    pairs = comparison.pairs
    titles = [
        *(name.removeprefix("xb_") for name in axes),
        "A modelled us" if any(pair.timing_a == MODELLED for pair in pairs) else "A us",
        "B modelled us" if any(pair.timing_b == MODELLED for pair in pairs) else "B us",
        "B/A",
        f"{comparison.thresholds.confidence * 100:g}% interval",
        "verdict",
        "bit-identical",
        "verified",
        "message",
    ]
    columns = list(zip(titles, *(_cells(pair, axes, findings) for pair in pairs), strict=True))
    if with_dispatch.has_a_column(comparison):
        columns.insert(-1, ("modelled us with dispatch", *(with_dispatch.in_words(pair) or "-" for pair in pairs)))
    optional = (len(axes) + 3, len(columns) - 1)
    return [cells for index, cells in enumerate(columns) if index not in optional or set(cells[1:]) - {"", "-"}]


def _print_table(exp: str, comparison: Comparison, axes: Sequence[str]) -> None:
    findings = Findings()
    headers, *rows = zip(*_columns(comparison, axes, findings), strict=True)
    verdict = headers.index("verdict", len(axes))
    cells = ([*row[:verdict], Cell(row[verdict], COLOURS.get(row[verdict])), *row[verdict + 1 :]] for row in rows)
    print(*map(one_line, heading(exp, comparison)), sep="\n")
    print_table(headers, cells, left=["name", *range(len(axes) + 3, len(headers))])
    for finding in findings.take():
        print(printable(finding))
    print(*map(one_line, conclusions(comparison)), sep="\n")


def _as_markdown(exp: str, comparison: Comparison, axes: Sequence[str]) -> str:
    findings = Findings()
    columns = _columns(comparison, axes, findings)
    rows = ["| " + " | ".join(map(markdown, row)) + " |" for row in zip(*columns, strict=True)]
    rows.insert(1, "|" + "---|" * len(columns))
    above = [f"- {markdown(line)}" for line in heading(exp, comparison)]
    below = [f"- {markdown(line)}" for line in (*conclusions(comparison), *comparison.notes)]
    listed = printable("\n".join(findings.take())).rstrip()
    return "\n".join([*above, "", *rows, "", *([_fenced(listed, "text"), ""] if listed else []), *below]) + "\n"


def _as_csv(comparison: Comparison) -> str:
    def cell(value: Any) -> Any:
        return value if value is None or type(value) in (int, float) else spreadsheet(show(value))

    header, rows = records(comparison)
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no new cell inside a text.
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
        map(cell, row) for row in (header, *rows)
    )
    return text.getvalue()


def _as_json(comparison: Comparison) -> str:
    header, rows = records(comparison)
    return "[\n" + ",\n".join(json.dumps(as_json(dict(zip(header, row, strict=True)))) for row in rows) + "\n]\n"
