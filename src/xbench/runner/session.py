"""One command's run: check everything, snapshot the sources, join a round, then hand the points to a launcher."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from xbench.analysis.rows import FAILURES
from xbench.config.axes import count_points
from xbench.config.options import RunOptions
from xbench.config.point import Tests
from xbench.config.request import in_file
from xbench.config.sweep import Sweep
from xbench.config.workspace import Workspace
from xbench.errors import UserError
from xbench.experiment.host import forget_host
from xbench.inputs.record import read_inputs
from xbench.inputs.tree import SourceTree
from xbench.results.catalog import Catalog
from xbench.results.encoding import Row, to_rows
from xbench.results.rounds import join_round
from xbench.results.snapshots import file_hashes, save_snapshot, snapshot_path
from xbench.runner.filing import Filing
from xbench.runner.jobs import Filed, Run
from xbench.runner.launchers.local import jobs_of, run_here
from xbench.runner.precheck import checked
from xbench.runner.resume import EarlierRows
from xbench.runner.tally import Interrupted, Tally
from xbench.runner.today import Today
from xbench.runner.used_files import Headers, keys_that_choose_files, used_files
from xbench.terminal import counted, say

_OF_LAST_TIME = ("xb_inputs", "xb_round_id", "xb_script", "xb_test", "xb_name", "test", "status")


def run_sweeps(workspace: Workspace, sweeps: Sequence[Sweep]) -> Tally:
    try:
        return _run(workspace.from_here() if sweeps[0].work else workspace, sweeps)
    finally:
        forget_host()


def _run(workspace: Workspace, sweeps: Sequence[Sweep]) -> Tally:
    sources = SourceTree(workspace.roots)
    filings = [_checked(sweep, sources, workspace) for sweep in sweeps]
    sweeps = [filing.sweep for filing in filings]
    options = _shared_options(sweeps)
    if options.search.metric:
        from xbench.runner.launchers.search import check_search

        check_search(sweeps, options)
    if options.launcher.kind == "slurm":
        from xbench.runner.launchers.slurm import check_slurm

        check_slurm()
    run = Run.new(options)
    _file(filings, sources, run, options)
    tally = Tally.of(run, filings, sum(count_points(sweep.axes) for sweep in sweeps))
    try:
        if options.launcher.kind == "slurm":
            from xbench.runner.launchers.slurm import run_on_slurm

            run_on_slurm(run, filings, options, tally)
        elif options.search.metric:
            from xbench.runner.launchers.search import run_searches

            run_searches(run, filings, options, tally)
        else:
            say(f"Round {filings[0].round.label}: {counted(tally.total, 'point')}.")
            earlier = EarlierRows(filings[0]) if options.resume else None
            run_here(run, sweeps, lambda: jobs_of(filings), tally, earlier, may_spread=True)
    except KeyboardInterrupt:
        raise Interrupted(tally) from None
    return tally


def _checked(sweep: Sweep, sources: SourceTree, workspace: Workspace) -> Filing:
    with in_file(sweep.file, sweep.typed):
        sweep = checked(sweep, sources)
        return Filing(sweep, keys_that_choose_files(sweep), workspace.flags)


def _file(filings: Sequence[Filing], sources: SourceTree, run: Run, options: RunOptions) -> None:
    """Snapshots each choice of files, and joins the round that has them all."""
    found = []
    for filing in filings:
        with in_file(filing.sweep.file, filing.sweep.typed):
            choices = filing.sweep.values_over(filing.file_keys)
            found += [(filing, values, used_files(filing.sweep, values, sources)) for values in choices]
    # What the points turned out to use the last time counts as it is now, so that an edit opens just one round.
    last_time = list(_rows_of_last_time(run.outputs, [filing.sweep for filing in filings]))
    today, learnt = Today(sources.roots, filings[0].sweep.first()), {row["xb_inputs"] for row in last_time}
    names = {name for inputs in map(read_inputs, learnt) for name in inputs.code | inputs.data | inputs.headers}
    hashes = {name: hashed for name in sorted(names) if (hashed := today.hash_of(name))}
    saved = []
    for filing, values, used in found:
        headers = Headers.of(filing.sweep.at(values), used.files)
        hashes |= file_hashes(used.files) | used.lists | headers.hashes
        saved.append((filing, values, snapshot_path(run.outputs, save_snapshot(run.outputs, used.files)), headers))
    round = join_round(run.outputs, hashes, options.round, options.note, sources.roots[0])
    if round.changed:
        say(round.opening)
    unlaunched = (row for row in last_time if row["xb_round_id"] == round.id and not row["xb_name"])
    failed = frozenset((row["xb_test"], row["test"]) for row in unlaunched if row["status"] in FAILURES)
    roots, commit = tuple(sources.roots), _git_commit(sources.roots[0])
    for filing, values, snapshot, headers in saved:
        filed = Filed(run, round, roots, snapshot, headers.tree, headers.digest, commit, failed_before=failed)
        filing.filed[filing.choice(values)] = filed


def _rows_of_last_time(outputs: Path, sweeps: Sequence[Sweep]) -> Iterator[Row]:
    """Of each experiment that runs the user's Python, in the latest round that has it. For tests, those are all."""
    wanted = {sweep.exp for sweep in sweeps if sweep.first().is_script or sweep.first().definition.sections.host}
    if not wanted:
        return
    catalog, tests = Catalog(outputs), sweeps[0].work if isinstance(sweeps[0].work, Tests) else None
    latest = {exp: round for round in catalog.rounds for exp in round.origins}
    for exp, round in latest.items():
        for table in catalog.tables(_OF_LAST_TIME, exp, catalog.label(round), None) if tests or exp in wanted else ():
            yield from (row for row in to_rows(table, _OF_LAST_TIME) if not tests or _is_among(row, tests))


def _is_among(row: Row, tests: Tests) -> bool:
    named = [Path(word.partition("::")[0]).absolute() for word in tests.args if word and not word.startswith("-")]
    places = [path for path in named if os.path.exists(path)] or [Path.cwd()]
    return bool(row["xb_test"]) and any(Path(row["xb_script"]).absolute().is_relative_to(path) for path in places)


def _shared_options(sweeps: Sequence[Sweep]) -> RunOptions:
    first, *others = (sweep.options() for sweep in sweeps)
    for name in ("outputs", "round", "resume", "launcher", "search"):
        if any(getattr(other, name) != getattr(first, name) for other in others):
            raise UserError(
                f"These experiments disagree on `{name}`, and a run has only one. Set it on the command line."
            )
    return first


def _git_commit(folder: Path) -> str | None:
    try:
        found = subprocess.run(["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return found.stdout.strip()
