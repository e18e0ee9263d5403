"""Writing a round as a file."""

import csv
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from xbench.analysis.breakdown import op_of
from xbench.analysis.results import Key, Result, launcher_of, varying
from xbench.analysis.rows import COMPARED, MODELLED
from xbench.analysis.selection import Setup, Side, setups, side
from xbench.analysis.signatures import read_signature
from xbench.analysis.text import label, listing, spreadsheet
from xbench.analysis.totals import INPUTS, PROGRAM, REGION
from xbench.errors import UserError
from xbench.profiler_csv import columns
from xbench.results.catalog import Catalog
from xbench.results.history import History
from xbench.results.store import read_rows
from xbench.terminal import counted

Cells = dict[str, object]
# An imported row has each launch's own time.
_SAMPLED = ("run_id", "xb_name", "xb_region")
Samples = Mapping[tuple[str | None, ...], Sequence[float]]
# tt-perf-report asks for all of these, even where they are empty.
FIRST_COLUMNS = (
    *(columns.OP, columns.TYPE, columns.CALL, columns.DEVICE, columns.ARCH, columns.ATTRIBUTES, columns.FIDELITY),
    *(columns.CORES, columns.GRID, columns.GAP, columns.DURATION, columns.TIMING, columns.MODEL, columns.CHIP),
    *(name for tensor in (("INPUT", 0), ("INPUT", 1), ("OUTPUT", 0)) for name in columns.tensor_columns(*tensor)),
)


def export_round(file: Path, exp: str, outputs: Path, round: str | None, wanted: Setup) -> list[str]:
    """Returns what there is to tell."""
    history = History(Catalog(outputs), exp, COMPARED)
    names = history.rounds[::-1] if round is None else [history.find(round)]
    found = ((name, setup) for name in names for setup in setups(history.rows(name), wanted))
    if not (chosen := next(found, None)):
        raise UserError(f"'{exp}' has no rows from that device or chip in {'any' if round is None else 'that'} round.")
    one = side(f"round {chosen[0]}", history.rows(chosen[0]), chosen[1])
    timings = {result.timing for result in one.results} - {None}
    if len(timings) != 1:
        why = f"mixes the timing methods {listing(sorted(map(str, timings)))}" if timings else "has no times"
        raise UserError(f"{exp}, {one.name}, on {one.setup.describe()}, {why}.")
    stored = read_rows(outputs, exp, chosen[0], [*_SAMPLED, "samples_us"]) if one.is_imported else ()
    samples = {tuple(row[name] for name in _SAMPLED): row["samples_us"] or () for row in stored}
    lines = list(_lines(exp, one, str(timings.pop()), samples))
    _write(file, lines)
    launches = sum(count for cells, count in lines if cells[columns.TYPE] == columns.ON_DEVICE)
    notes = [f"Wrote {launches:,} launch{'es' * (launches != 1)} of {one.name}, on {one.setup.describe()}, to {file}."]
    if failed := sum(result.status != "ok" for result in one.results):
        notes.append(f"Left out, as they did not pass: {counted(failed, 'point')}.")
    if one.left_out:
        notes.append(f"Left out: {counted(len(one.left_out), 'row')} from other devices. --device and --chip choose.")
    return notes


def _lines(exp: str, one: Side, timing: str, samples: Samples) -> Iterator[tuple[Cells, int]]:
    """Each with how often it is written. Rows do not keep the order of launches, so a program's stand together."""
    passed = [result for result in one.results if result.status == "ok"]
    axes = [name for name in varying(passed) if name not in (PROGRAM, REGION, INPUTS)]
    parts: dict[tuple[Key, str], list[Result]] = defaultdict(list)
    for result in passed:
        parts[launcher_of(result.key), result.rows[-1].xb_region or ""].append(result)
    for results in list(parts.values()):
        for region in json.loads(results[0].rows[-1].xb_untimed or "{}"):
            parts.setdefault((launcher_of(results[0].key), region), [])
    examples = {launcher_of(result.key): result for result in passed}
    shared, mark = _about_the_device(one.setup, timing), columns.MODELLED_MARK * (timing == MODELLED)
    for (launcher, region), results in parts.items():
        example = examples[launcher]
        about = label(example.params, axes)
        if example.is_scripts and (header := f"{about} {region}".strip()):
            yield {columns.OP: header, columns.TYPE: columns.SIGNPOST}, 1
        for result in results:
            row = result.rows[-1]
            signature = read_signature(row.xb_signature)
            name = op_of(row) if row.xb_identity else f"{exp} {label(result.params, [*axes, PROGRAM])}".strip()
            if not row.is_imported:
                signature = signature._replace(attributes=f"{{'name': {(row.xb_name or name)!r}}}")
            cells = shared | columns.cells_of(signature) | {columns.OP: mark + name}
            times = Counter[float | None]({result.time and result.time.time: row.xb_launches or 1})
            if row.is_imported:
                times = Counter(own := samples[row.run_id, row.xb_name, row.xb_region])
                times[None] = (row.xb_launches or 0) - len(own)
            yield from ((cells | {columns.DURATION: us and round(us * 1000)}, count) for us, count in times.items())
        # With no line, a reader would take the others for the whole.
        for name in json.loads(example.rows[-1].xb_untimed or "{}").get(region, ()) if not one.is_imported else ():
            yield shared | {columns.OP: mark + name}, 1


def _about_the_device(setup: Setup, timing: str) -> Cells:
    cores = setup.grid and math.prod(map(int, setup.grid.removesuffix(" cores").split("x")))
    return {
        **{columns.TYPE: columns.ON_DEVICE, columns.DEVICE: 0, columns.ARCH: setup.arch, columns.GRID: cores},
        **{columns.TIMING: timing, columns.MODEL: setup.model, columns.CHIP: setup.chip},
    }


def _write(file: Path, lines: Sequence[tuple[Cells, int]]) -> None:
    header = list(dict.fromkeys([*FIRST_COLUMNS, *(name for cells, _ in lines for name in cells)]))
    try:
        if file.is_file() and file.stat().st_size:
            with file.open("rb") as earlier:
                if columns.TIMING.encode() not in earlier.readline(1 << 16):
                    raise UserError(f"{file} exists, and xbench did not write it. Name another file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("w", encoding="utf-8", errors="replace", newline="") as opened:
            writer, calls = csv.DictWriter(opened, header, lineterminator="\n"), 0
            writer.writeheader()
            for cells, count in lines:
                safe = {name: spreadsheet(cell) if isinstance(cell, str) else cell for name, cell in cells.items()}
                writer.writerows(safe | {columns.CALL: calls + number} for number in range(count))
                calls += count
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}.") from None
