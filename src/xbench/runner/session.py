"""One command's run: check everything, snapshot the sources, join a round, then hand the points to a launcher."""

import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from xbench.config.axes import count_points
from xbench.config.options import RunOptions
from xbench.config.request import in_file
from xbench.config.sweep import Sources, Sweep
from xbench.config.workspace import Workspace
from xbench.errors import UserError
from xbench.experiment.sources.host import forget_host
from xbench.experiment.sources.tree import SourceTree
from xbench.results.rounds import join_round
from xbench.results.snapshots import save_snapshot, snapshot_path
from xbench.runner.headers import header_digests, joint_digest
from xbench.runner.launchers.local import new_run, new_tally, points_of, run_here
from xbench.runner.precheck import checked
from xbench.runner.resume import EarlierRows
from xbench.runner.tally import Interrupted, Tally
from xbench.runner.used_files import is_a_list_of_files, keys_that_choose_files, used_files
from xbench.terminal import counted, say


def run_sweeps(workspace: Workspace, sweeps: Sequence[Sweep]) -> Tally:
    try:
        return _run(workspace, sweeps)
    finally:
        forget_host()


def _run(workspace: Workspace, sweeps: Sequence[Sweep]) -> Tally:
    sources = SourceTree(workspace.roots)
    sweeps = [_checked(sweep, sources) for sweep in sweeps]
    options = _shared_options(sweeps)
    if options.search.metric:
        from xbench.runner.launchers.search import check_search

        check_search(sweeps, options)
    if options.launcher.kind == "slurm":
        from xbench.runner.launchers.slurm import check_slurm

        check_slurm()
    run = new_run(options)
    sweeps = _in_their_round(workspace, sweeps, sources, run.outputs, options)
    tally = new_tally(run, sweeps, sum(count_points(sweep.axes) for sweep in sweeps))
    try:
        if options.launcher.kind == "slurm":
            from xbench.runner.launchers.slurm import run_on_slurm

            run_on_slurm(run, sweeps, options, tally)
        elif options.search.metric:
            from xbench.runner.launchers.search import run_searches

            run_searches(run, sweeps, options, tally)
        else:
            say(f"Round {sweeps[0].round}: {counted(tally.total, 'point')}.")
            earlier = EarlierRows(run.outputs, sweeps[0].round) if options.resume else None
            run_here(run, sweeps, lambda: points_of(sweeps), tally, earlier, may_spread=True)
    except KeyboardInterrupt:
        raise Interrupted(tally) from None
    return tally


def _checked(sweep: Sweep, sources: SourceTree) -> Sweep:
    with in_file(sweep.file, sweep.typed):
        sweep = checked(sweep, sources)
        return replace(sweep, file_keys=keys_that_choose_files(sweep))


def _in_their_round(
    workspace: Workspace, sweeps: Sequence[Sweep], sources: SourceTree, outputs: Path, options: RunOptions
) -> list[Sweep]:
    found = []
    for sweep in sweeps:
        with in_file(sweep.file, sweep.typed):
            choices = sweep.values_over(sweep.file_keys)
            found.append([(values, used_files(sweep, values, sources)) for values in choices])
    everything: dict[str, bytes] = {}
    saved: list[dict[str, Sources]] = []
    for sweep, own in zip(sweeps, found, strict=True):
        saved.append({})
        for values, used in own:
            snapshot = snapshot_path(outputs, save_snapshot(outputs, used.files))
            headers = header_digests(sweep.at(values), snapshot, used.files)
            saved[-1][sweep.choice(values)] = Sources(snapshot, joint_digest(headers))
            everything |= used.files | used.lists | headers
    round_name, changed = join_round(outputs, everything, options.round, options.note)
    if changed:
        named = [name for name in changed if not is_a_list_of_files(name)] or changed
        say(f"Round {round_name} opens, since these changed: {', '.join(named)}")
    roots = tuple(workspace.roots)
    commit = _git_commit(workspace.roots[0])
    return [
        replace(sweep, round=round_name, git_commit=commit, flags=workspace.flags, roots=roots, sources=own)
        for sweep, own in zip(sweeps, saved, strict=True)
    ]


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
