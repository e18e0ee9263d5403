"""One command's run: check everything, snapshot the sources, join a round, then hand the points to a launcher."""

import secrets
import subprocess
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timezone
from pathlib import Path

from xbench.config.options import RunOptions
from xbench.config.request import in_file
from xbench.config.sweep import count_points
from xbench.config.variant import Variant
from xbench.config.workspace import Workspace
from xbench.devices.settings import DeviceSettings
from xbench.errors import UserError
from xbench.experiment.sources import SourceTree
from xbench.results.rounds import join_round
from xbench.results.snapshots import save_snapshot
from xbench.results.store import RowWriter
from xbench.runner.precheck import check_variant
from xbench.runner.progress import Progress
from xbench.runner.resume import EarlierRows
from xbench.runner.supervision.pool import Pool
from xbench.runner.tally import Interrupted, Tally
from xbench.runner.tasks import Batch, Run, Task, tasks_of
from xbench.runner.used_files import find_used_files
from xbench.terminal import counted, say


def run_variants(workspace: Workspace, variants: Sequence[Variant]) -> Tally:
    sources = SourceTree([conf.parent for conf in workspace.conf_dirs])
    used = []
    for variant in variants:
        with in_file(variant.file, variant.typed):
            check_variant(variant, sources)
            used.append(find_used_files(variant, sources))
    options = _shared_options(variants)
    if options.search.metric:
        from xbench.runner.launchers.search import check_search

        check_search(variants, options)
    if options.launcher.kind == "slurm":
        from xbench.runner.launchers.slurm import check_slurm

        check_slurm()

    run = new_run(options)
    every_file = {name: content for found in used for files in found.files.values() for name, content in files.items()}
    round_name, changed = join_round(run.outputs, every_file, options.round, options.note)
    if changed:
        say(f"Round {round_name} opens, since these changed: {', '.join(changed)}")
    commit = _git_commit(workspace.conf_dirs[0])
    batches = [
        Batch(
            variant, round_name, commit, found.keys, {c: save_snapshot(run.outputs, f) for c, f in found.files.items()}
        )
        for variant, found in zip(variants, used, strict=True)
    ]
    tally = new_tally(run, batches, sum(count_points(variant.axes) for variant in variants))
    try:
        if options.launcher.kind == "slurm":
            from xbench.runner.launchers.slurm import run_on_slurm

            run_on_slurm(run, batches, options, tally)
        elif options.search.metric:
            from xbench.runner.launchers.search import run_searches

            run_searches(run, batches, options, tally)
        else:
            say(f"Round {round_name}: {counted(tally.total, 'point')}.")
            earlier = EarlierRows(run.outputs, round_name) if options.resume else None
            run_here(run, batches, lambda: tasks_of(batches), tally, earlier)
    except KeyboardInterrupt:
        raise Interrupted(tally) from None
    return tally


def new_run(options: RunOptions) -> Run:
    run_id = f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    return Run(run_id, Path(options.outputs).expanduser().resolve())


def new_tally(run: Run, batches: Sequence[Batch], total: int) -> Tally:
    tally = Tally(run.run_id, run.outputs, list(dict.fromkeys(batch.round for batch in batches)), total)
    for variant in (batch.variant for batch in batches):
        varying = {key for axis in variant.axes if len(axis) > 1 for key in axis.columns}
        keys = [key for key in variant.keys if key in varying or not variant.is_option(key)]
        tally.shown_keys[variant.exp] = list(dict.fromkeys([*tally.shown_keys.get(variant.exp, ()), *keys]))
    return tally


def run_here(
    run: Run, batches: Sequence[Batch], tasks: Callable[[], Iterator[Task]], tally: Tally, earlier: EarlierRows | None
) -> None:
    """Opens each way of opening a device once, for all the points that ask for it."""
    openings = device_openings([batch.variant for batch in batches])
    with RowWriter(run.outputs, run.run_id) as writer, Progress(tally) as progress:
        pool = Pool(run, writer, tally, progress, earlier)
        for opening in openings:
            own = (
                task
                for task in tasks()
                if len(openings) == 1 or (task.config.device, task.config.options.prof) == opening
            )
            if not pool.has_failed_fast:
                pool.drain(own, *opening)


def device_openings(variants: Sequence[Variant]) -> list[tuple[DeviceSettings, bool]]:
    configs = (
        variant.at(point)
        for variant in variants
        for point in variant.points_over(variant.keys_behind("device", "prof"))
    )
    return list(dict.fromkeys((config.device, config.options.prof) for config in configs))


def _shared_options(variants: Sequence[Variant]) -> RunOptions:
    first, *others = (variant.options() for variant in variants)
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
