"""Runs the rows of a table of card timings of ttnn's own ops on the emulator.

record   makes each row's call under real ttnn, and keeps its launches and results in FOLDER
replay   runs those launches again without ttnn, perhaps with other costs
profile  gives the profile and the timeline of recorded launches
summary  prints the errors of the results in FOLDER
report   records and replays every row under its own release of ttnn, and prints the README's table
"""

import argparse
import functools
import json
import os
import pickle
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks import rivals
from benchmarks.ops import recording, results, rows, summary
from benchmarks.ops.limit import at_most
from benchmarks.ops.results import Result
from benchmarks.ops.rows import Row
from xbench.errors import PointFailure

ROOT = Path(__file__).resolve().parents[2]
# The release of ttnn that is nearest to each source's date. The later rows of the dashboard take the installed one.
RELEASES = {"tt-perf-report": "0.68.0", "eltwise-dashboard-later": "installed"}
USUAL_RELEASE = "0.77.0"


def record(chosen: list[Row], options: argparse.Namespace) -> None:
    folder, calls = options.folder.resolve(), _calls(chosen)
    for key in calls:
        earlier = results.load(folder, key)
        if earlier and (options.again == "all" or (options.again == "unlike" and not earlier.is_comparable)):
            (folder / f"{key}.json").unlink()
    path = os.pathsep.join(str(each.resolve()) for each in (*options.ttnn, ROOT))
    left: list[Row] = []
    while (waiting := [row for key, row in calls.items() if not results.load(folder, key)]) != left:
        left = waiting
        if batch := [row for row in left if (row.chip, row.grid) == (left[0].chip, left[0].grid)]:
            job = pickle.dumps((batch, folder, not options.unchecked, options.dry, options.limit))
            command = [options.python, "-m", "benchmarks.ops.worker"]
            subprocess.run(command, input=job, env=os.environ | {"PYTHONPATH": path})
    if left:
        raise SystemExit(f"ttnn did not open a {left[0].chip} under {options.python}.")
    _summarise(chosen, _stored(chosen, folder))


def replay(chosen: list[Row], options: argparse.Namespace) -> None:
    opened = functools.cache(lambda setting: setting.open(dict(options.cost), options.checked))
    calls, replayed = _calls(chosen), {}
    for key, earlier in _stored(chosen, options.folder).items():
        if not (earlier.is_comparable or (options.checked and earlier.status not in ("refused", "crash"))):
            continue
        started, recorded = time.process_time(), recording.load(options.folder, key)
        result = replace(earlier, launches=[], status="ok", message="", is_checked=options.checked)
        try:
            with at_most(options.limit):
                result.launches = recorded.replay(opened(recorded.setting))
        except PointFailure as failure:
            result.status, result.message = failure.status, str(failure)
        result.cpu_s, replayed[key] = time.process_time() - started, result
        print(results.line(calls[key], result), flush=True)
        if options.out:
            result.save(options.out)
    _summarise(chosen, replayed)


def profile(chosen: list[Row], options: argparse.Namespace) -> None:
    options.out.mkdir(parents=True, exist_ok=True)
    calls = _calls(chosen)
    for key in _stored(chosen, options.folder):
        recorded = recording.load(options.folder, key)
        emulator = recorded.setting.open(dict(options.cost))
        for number, launch in enumerate(recorded.launches):
            if options.launch not in (None, number):
                continue
            launch.restore(emulator)
            launched = launch.run(emulator)
            observed = launch.profile(emulator, options.out / f"{key}.{number}")
            print(f"{key}, launch {number}: {launched.ns:.0f} ns on {launched.cores} cores, {launched.kernels}")
            for name, ns in launched.spans_ns.items():
                on_card = calls[key].measured_spans_ns.get(name)
                print(f"  {name:7}{ns:9.0f} ns" + (f", card {on_card:.0f}" if on_card else ""))
            print(f"  {observed.counters['bound']}\n  The critical path:")
            for step in json.loads(observed.files["path"].read_text())["lines"]:
                print("   ", *(value for value in step.values() if value))
            print(f"  The timeline, for ui.perfetto.dev: {observed.files['timeline']}")


def summarise(chosen: list[Row], options: argparse.Namespace) -> None:
    stored = _stored(chosen, options.folder)
    if options.rows:
        print(*(results.line(row, stored[row.key]) for row in chosen if row.key in stored), sep="\n")
    _summarise(chosen, stored)
    if options.rivals:
        times = summary.modelled_times(chosen, stored)
        rivals.save(options.rivals, [rivals.of_op(row.fields, ns, row.is_held_out) for row, ns in times])
    if options.plot:
        summary.plot(summary.compared(chosen, stored), options.plot)


def report(chosen: list[Row], options: argparse.Namespace) -> None:
    by_release: dict[str, list[Row]] = {}
    for row in chosen:
        by_release.setdefault(RELEASES.get(row.source, USUAL_RELEASE), []).append(row)
    tables, timings = [], []
    for release, some in by_release.items():
        folder, ttnn = options.folder / release, [] if release == "installed" else [options.releases / release]
        if ttnn and not (ttnn[0] / "ttnn").is_dir():
            raise SystemExit(f"{ttnn[0]} does not hold ttnn {release}.")
        own = argparse.Namespace(**vars(options) | {"folder": folder, "ttnn": ttnn, "out": folder / "results"})
        record(some, own)
        replay(some, own)
        found = _stored(some, own.out)
        tables.append(summary.compared(some, found))
        timings += [rivals.of_op(row.fields, ns, row.is_held_out) for row, ns in summary.modelled_times(some, found)]
    table = pd.concat(tables)
    print(f"\n{summary.errors(table)}\n\n{summary.headline(table)}")
    if options.rivals:
        rivals.save(options.rivals, timings)
    if options.plot:
        summary.plot(table, options.plot)


def _summarise(chosen: list[Row], found: dict[str, Result]) -> None:
    print(f"\n{summary.coverage(chosen, found)}\n\n{summary.errors(summary.compared(chosen, found))}")


def _calls(chosen: list[Row]) -> dict[str, Row]:
    """The first row of each."""
    calls: dict[str, Row] = {}
    for row in chosen:
        calls.setdefault(row.key, row)
    return calls


def _stored(chosen: list[Row], folder: Path) -> dict[str, Result]:
    return {key: result for key in _calls(chosen) if (result := results.load(folder, key))}


def _cost(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    return name, float(value)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.ops", None, __doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    commands, verbs = parser.add_subparsers(required=True), {}
    runs = {"record": record, "replay": replay, "profile": profile, "summary": summarise, "report": report}
    for name, run in runs.items():
        verbs[name] = verb = commands.add_parser(name)
        verb.set_defaults(run=run, final_report=False)
        verb.add_argument("csv", type=Path, help="the timings")
        verb.add_argument("folder", type=Path, help="of recordings and results")
        rows.add_filters(verb)
    add = verbs["record"].add_argument
    add("--ttnn", type=Path, nargs=1, default=[], metavar="FOLDER", help="the site-packages of another version")
    add("--unchecked", action="store_true", help="switches the checks off")
    add("--dry", action="store_true", help="builds and runs no kernel, which leaves the results to `replay`")
    add("--again", choices=("all", "unlike"), help="also calls with a result: all, or those unlike the card's program")
    for name in ("record", "report"):
        verbs[name].add_argument("--python", default=sys.executable, help="one that has ttnn")
    for name in ("record", "replay", "report"):
        verbs[name].add_argument("--limit", type=float, default=20, metavar="SECONDS", help="of CPU for each call")
    for name in ("replay", "profile"):
        verbs[name].add_argument("--cost", type=_cost, nargs="+", action="extend", default=[], metavar="NAME=VALUE")
    verbs["replay"].add_argument("--checked", action="store_true", help="switches the checks on")
    verbs["replay"].add_argument("--out", type=Path, metavar="FOLDER", help="for the results, which `summary` reads")
    verbs["profile"].add_argument("--out", type=Path, metavar="FOLDER", required=True, help="for the profiles' files")
    verbs["profile"].add_argument("--launch", type=int, help="only this one of a call's launches, from 0")
    for name in ("summary", "report"):
        rivals.add_argument(verbs[name])
        verbs[name].add_argument("--plot", type=Path, metavar="PNG", help="needs playwright and Chromium")
    verbs["report"].add_argument("--releases", type=Path, required=True, help="has a folder for each release of ttnn")
    verbs["report"].set_defaults(final_report=True, dry=True, unchecked=True, again=None, cost=[], checked=False)
    add = verbs["summary"].add_argument
    add("--rows", action="store_true", help="prints each row too")
    add("--final-report", action="store_true", help="shows the held-out rows' errors. Nothing may be fitted after it")
    return parser


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    options.run(rows.chosen(rows.read(options.csv, options.final_report), options), options)


if __name__ == "__main__":
    main()
