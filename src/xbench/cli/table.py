"""The table that a run prints."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from xbench.config.overrides import as_override_text
from xbench.paths import shown
from xbench.runner.tally import Tally
from xbench.terminal import counted, printable, say

# Where no terminal sets a width, a row stays on one line.
UNBOUNDED_WIDTH = 10_000
MESSAGE_WIDTH = 70
VALUE_WIDTH = 30
STATUS_STYLES = {"ok": "green", "ok (unverified)": "yellow", "skipped": "dim", "not_run": "dim"}


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]], left: Sequence[str] = ()) -> None:
    """Columns are right-aligned, except those named in `left`."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(Text(printable(header)), justify="left" if header in left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else UNBOUNDED_WIDTH)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_outcome(tally: Tally) -> None:
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for row in sorted(tally.rows, key=lambda row: row["xb_index"]):
        groups.setdefault((row["exp"], f"{row['device']} {row['device_grid']}"), []).append(row)
    for (exp, device), rows in groups.items():
        _print_rows(f"{exp} on {device}", rows, tally.shown_keys.get(exp, []), tally.outputs)
    stored = tally.statuses.total()
    if stored > len(tally.rows):
        say(f"The table holds the first {len(tally.rows)} rows. See them all with `xbench report` or xbench.load().")
    place = f"round {' and '.join(tally.rounds)} of {shown(tally.outputs)}"
    say(f"{tally.summary or 'Nothing ran'}. {counted(stored, 'row')} stored in {place}.")


def _print_rows(title: str, rows: list[dict[str, Any]], given: Sequence[str], outputs: Path) -> None:
    parameters = dict.fromkeys(key for row in rows for key in json.loads(row["xb_params"]))
    candidates = [*parameters, "round", "device_id"]
    keys = list(dict.fromkeys([*given, *(key for key in candidates if len({repr(row.get(key)) for row in rows}) > 1)]))
    metrics = {name: about for row in rows for name, about in json.loads(row["xb_metrics"]).items()}
    methods = sorted({row["timing"] for row in rows} - {"none"})
    modelled = ", modelled" if methods == ["model"] else ""

    numbers = {"time_us": f"time (us{modelled})"} if methods else {}
    if any(row.get("baseline_us") is not None for row in rows):
        numbers |= {"total_us": "total (us)", "baseline_us": "baseline (us)"}
    for name, about in metrics.items():
        unit = f"{about['unit']}{modelled * about['timed']}".strip(", ")
        numbers[name] = f"{name} ({unit})" if unit else name
    numbers = {name: header for name, header in numbers.items() if any(row.get(name) is not None for row in rows)}
    has_noise = any(row.get("xb_noise") for row in rows)
    has_message = any(row["message"] for row in rows)

    fixed = " ".join(
        f"{key}={_cut(as_override_text(rows[0].get(key)), VALUE_WIDTH)}" for key in parameters if key not in keys
    )
    print(printable(f"\n{title}" + f", with {fixed}" * bool(fixed)))
    headers = [*keys, "status", *numbers.values(), *["noise"] * has_noise, *["message"] * has_message]
    cells = (
        [
            *(row[key] if isinstance(row.get(key), str) else as_override_text(row.get(key)) for key in keys),
            _status(row),
            *(_number(row.get(name)) for name in numbers),
            *[f"{row['xb_noise']:.1%}" if row.get("xb_noise") else "-"] * has_noise,
            *[_cut(row["message"], MESSAGE_WIDTH)] * has_message,
        ]
        for row in rows
    )
    print_table(headers, cells, left=("status", "message"))
    if modelled:
        print("Times are modelled by the emulator, not measured on a card.")
    elif methods:
        print(f"Times are measured ({', '.join(methods)}).")
    for row in rows:
        if row.get("xb_bound"):
            label = " ".join(f"{key}={as_override_text(row.get(key))}" for key in keys)
            timeline = shown(outputs / row["xb_timeline_file"])
            print(printable(f"{label}{': ' * bool(label)}{row['xb_bound']} Timeline: {timeline}"))
    sys.stdout.flush()


def _status(row: dict[str, Any]) -> Text:
    status = "ok (unverified)" if row["status"] == "ok" and not row["verified"] else row["status"]
    return Text(status, STATUS_STYLES.get(status, "red"))


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if abs(value) >= 1000 or value == int(value) else f"{value:#.4g}".rstrip(".")


def _cut(text: str, width: int) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= width else line[: width - 3] + "..."
