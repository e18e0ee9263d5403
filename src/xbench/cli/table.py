"""What a run prints when it ends: a table for each experiment and device, or its rows as JSON."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from xbench.cli.output import print_json
from xbench.cli.profiles import path_summary, span_grids
from xbench.cli.totals import NOT_MEASURED, print_totals
from xbench.config.overrides import as_override_text
from xbench.paths import shown
from xbench.results.store import read_rows
from xbench.runner.tally import Tally
from xbench.tables import Cell, figure, print_table
from xbench.terminal import counted, printable, say

Row = dict[str, Any]
VALUE_WIDTH = 30
SHOWN_GRIDS = 3
STATUS_COLOURS = {"ok": "green", "ok (unverified)": "yellow", "skipped": "dim", "not_run": "dim"}


def print_outcome(tally: Tally, form: str = "table") -> None:
    stored = tally.statuses.total()
    if form == "json":
        print_json(sorted(read_rows(tally.outputs, run_id=tally.run_id), key=lambda row: row["xb_index"]))
    else:
        groups: dict[tuple[str, str], list[Row]] = {}
        for row in sorted(tally.rows, key=lambda row: row["xb_index"]):
            groups.setdefault((row["exp"], _device(row)), []).append(row)
        for (exp, device), rows in groups.items():
            _print_rows(f"{exp} on {device}", rows, tally)
        if stored > len(tally.rows):
            say(
                f"The table holds the first {len(tally.rows)} rows. See them all with `xbench report` or xbench.load()."
            )
    for finding in tally.findings.take():
        say(finding)
    place = f"round {' and '.join(tally.rounds)} of {shown(tally.outputs)}"
    say(f"{tally.summary or 'Nothing ran'}. {counted(stored, 'row')} stored in {place}.")


def _device(row: Row) -> str:
    return f"{row['device']} {row['device_grid']}"


def _print_rows(title: str, rows: list[Row], tally: Tally) -> None:
    given = tally.shown_keys.get(rows[0]["exp"], [])
    parameters = dict.fromkeys(key for row in rows for key in json.loads(row["xb_params"]))
    if any(row.get("xb_script") for row in rows):
        own = ("test", "xb_region", "program", "xb_name", "xb_launches")
        given = [*given, *(key for key in own if any(row.get(key) is not None for row in rows))]
    candidates = [*parameters, "xb_script", "round", "device_id"]
    keys = list(dict.fromkeys([*given, *(key for key in candidates if len({repr(row.get(key)) for row in rows}) > 1)]))
    methods = sorted({row["timing"] for row in rows} - {"none"})
    is_modelled = methods == ["model"]

    columns: list[tuple[str, list[Any]]] = [
        (key.removeprefix("xb_"), [_value(row.get(key, "-")) for row in rows]) for key in keys
    ]
    columns.append(("status", [_status(row) for row in rows]))
    for name, header in _number_headers(rows, is_modelled).items():
        if any(row.get(name) is not None for row in rows):
            columns.append((header, [figure(row.get(name)) for row in rows]))
    if any(row.get("xb_noise") for row in rows):
        columns.append(("noise", [f"{row['xb_noise']:.1%}" if row.get("xb_noise") else "-" for row in rows]))
    if any(row["message"] for row in rows):
        cell = tally.findings.cell
        columns.append(("message", [cell(f"{row['status']}: {tally.label(row)}", row["message"]) for row in rows]))

    fixed = [f"{key}={_cut(as_override_text(rows[0].get(key)), VALUE_WIDTH)}" for key in parameters if key not in keys]
    print(printable(f"\n{title}, with {' '.join(fixed)}" if fixed else f"\n{title}"))
    headers, cells = zip(*columns, strict=True)
    print_table(headers, list(zip(*cells, strict=True)), left=("status", "message", "name"))
    if any(row.get("xb_script") for row in rows):
        # A model may have more programs than the table holds.
        is_whole = len(tally.rows) == tally.statuses.total()
        stored = rows if is_whole else read_rows(tally.outputs, rows[0]["exp"], run_id=tally.run_id)
        own_rows = [row for row in stored if _device(row) == _device(rows[0])]
        print_totals(own_rows, [key for key in keys if key in parameters and key != "program"])
    if is_modelled:
        print(NOT_MEASURED)
        if any("xb_script" in row for row in rows):
            print("A time that the script took with its own stopwatch measures the emulator, not a chip.")
    elif methods:
        print(f"Times are measured ({', '.join(methods)}).")
    longest = sorted(rows, key=lambda row: -(row.get("total_us") or 0) * (row.get("xb_launches") or 1))
    for row in rows:
        about = " ".join(f"{key}={as_override_text(row.get(key))}" for key in keys if not key.startswith("xb_"))
        for line in _remarks(row, tally.outputs, row in longest[:SHOWN_GRIDS]):
            print(printable(f"{about}: {line}" if about else line))
    if any(row.get("xb_spans_file") for row in longest[SHOWN_GRIDS:]):
        print(f"Grids of cores are shown for the {SHOWN_GRIDS} longest. `xbench report` has them all.")
    sys.stdout.flush()


def _number_headers(rows: list[Row], is_modelled: bool) -> dict[str, str]:
    """By column."""
    us = "us, modelled" if is_modelled or rows[0]["device"] == "emu" else "us"
    headers = {"time_us": f"time ({us})"}
    if any(row.get("baseline_us") is not None or (row.get("time_us") is None and row.get("total_us")) for row in rows):
        headers |= {"total_us": "total (us)", "baseline_us": "baseline (us)"}
    steps = {int(match[1]) for row in rows for name in row if (match := re.fullmatch(r"xb_step_(\d+)_us", name))}
    headers |= {f"xb_step_{step}_us": f"step {step} ({us})" for step in sorted(steps)}
    if any((row.get("xb_dispatched_programs") or 0) > 1 for row in rows):
        headers["xb_modelled_with_dispatch_us"] = "with dispatch (us, modelled)"
    headers["xb_simulated_cycles"] = "simulator's cycles (no time)"
    for name, about in {name: about for row in rows for name, about in json.loads(row["xb_metrics"]).items()}.items():
        unit = ", ".join(filter(None, (about["unit"], "modelled" if is_modelled and about["timed"] else "")))
        headers[name] = f"{name} ({unit})" if unit else name
    return headers


def _remarks(row: Row, outputs: Path, with_grids: bool) -> list[str]:
    remarks = []
    if timeline := row.get("xb_timeline_file"):
        remarks.append(f"{row.get('xb_bound') or ''} Timeline: {shown(outputs / timeline)}".lstrip())
    if path := row.get("xb_path_file"):
        remarks[-1] = "\n  ".join([remarks[-1], *path_summary(outputs / path)])
    if with_grids and (spans := row.get("xb_spans_file")):
        remarks[-1] = "\n  ".join([remarks[-1], *span_grids(outputs / spans)])
    if arrays := row.get("xb_mismatch_file"):
        remarks.append(f"The actual and expected arrays are in {shown(outputs / arrays)}")
    return remarks


def _value(value: Any) -> str:
    return value if isinstance(value, str) else as_override_text(value)


def _status(row: Row) -> Cell:
    status = "ok (unverified)" if row["status"] == "ok" and not row["verified"] else row["status"]
    return Cell(status, STATUS_COLOURS.get(status, "red"))


def _cut(text: str, width: int) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= width else line[: width - 3] + "..."
