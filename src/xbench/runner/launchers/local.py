"""Running points on this machine."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timezone
from pathlib import Path

from xbench.config.options import RunOptions
from xbench.config.point import Point
from xbench.config.sweep import Sweep
from xbench.results.store import RowWriter
from xbench.runner.progress import Progress
from xbench.runner.resume import EarlierRows
from xbench.runner.rows import Run
from xbench.runner.scripts.supervisor import ScriptSupervisor
from xbench.runner.supervision.pool import Opening, Pool
from xbench.runner.tally import Tally
from xbench.runner.workers import workers_that_fit


def new_run(options: RunOptions) -> Run:
    run_id = f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    return Run(run_id, Path(options.outputs).expanduser().resolve())


def new_tally(run: Run, sweeps: Sequence[Sweep], total: int) -> Tally:
    tally = Tally(run.run_id, run.outputs, list(dict.fromkeys(sweep.round for sweep in sweeps)), total)
    for sweep in sweeps:
        varying = {key for axis in sweep.axes if len(axis) > 1 for key in axis.columns}
        keys = [key for key in sweep.keys if key in varying or not sweep.is_option(key)]
        tally.shown_keys[sweep.exp] = list(dict.fromkeys([*tally.shown_keys.get(sweep.exp, ()), *keys]))
    return tally


def points_of(sweeps: Sequence[Sweep], keep: Callable[[int], bool] = lambda index: True) -> Iterator[Point]:
    pairs = ((sweep, values) for sweep in sweeps for values in sweep.all_values())
    return (sweep.at(values, index) for index, (sweep, values) in enumerate(pairs) if keep(index))


def run_here(
    run: Run,
    sweeps: Sequence[Sweep],
    points: Callable[[], Iterator[Point]],
    tally: Tally,
    earlier: EarlierRows | None,
    may_spread: bool = False,
) -> None:
    """Opens each way of opening a device once, for all the points that ask for it.

    `may_spread` lets a device that has no need of a card take as many points at once as the machine has room for.
    """
    samples = (
        sweep.at(values) for sweep in sweeps for values in sweep.values_over(sweep.keys_behind("device", "prof"))
    )
    openings = list(dict.fromkeys(map(Opening.of, samples)))
    has_script = any(opening.for_script for opening in openings)
    # A bar would be drawn over what a script prints.
    with RowWriter(run.outputs, run.run_id) as writer, Progress(tally, with_bar=not has_script) as progress:
        pool = Pool(run, writer, tally, progress, earlier)
        for opening in openings:
            own = (point for point in points() if len(openings) == 1 or Opening.of(point) == opening)
            if pool.has_failed_fast:
                break
            if opening.for_script:  # one at a time, since scripts print and may write files
                pool.drain(own, opening, supervisor=ScriptSupervisor)
            else:
                spread = workers_that_fit(opening.device, sweeps, tally.total // len(openings)) if may_spread else 1
                pool.drain(own, opening, spread=spread)
