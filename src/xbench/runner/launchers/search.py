"""Looking for the best point of a space too large to sweep, with Optuna. Every trial is an ordinary row."""

from collections.abc import Sequence
from itertools import count

import optuna

from xbench.config.axes import count_points
from xbench.config.options import RunOptions
from xbench.config.sweep import Sweep
from xbench.errors import UserError, suggest
from xbench.results.store import RowWriter
from xbench.runner.filing import Filing
from xbench.runner.jobs import Run
from xbench.runner.launchers.explorer import COLUMNS, TIMES, Explorer
from xbench.runner.precheck import described
from xbench.runner.progress import Progress
from xbench.runner.resume import EarlierRows
from xbench.runner.supervision.pool import Opening, Pool
from xbench.runner.tally import Tally
from xbench.terminal import counted, say


def check_search(sweeps: Sequence[Sweep], options: RunOptions) -> None:
    metric = str(options.search.metric)
    if options.launcher.kind != "local":
        raise UserError("A search chooses each point from the last ones' results, so it cannot use launcher=slurm.")
    for sweep in sweeps:
        point = sweep.first()
        metrics = point.definition.sections.metrics
        if metric not in (known := [*TIMES, *metrics]):
            hint = suggest(metric, known) or f" It has: {', '.join(known)}."
            raise UserError(f"search={metric}: {sweep.exp} has no such metric.{hint}")
        if metric in metrics and metrics[metric].better is None:
            raise UserError(f"search={metric}: give metrics.{metric} in {sweep.file} `better: higher` or `lower`.")
        is_timed = metric in TIMES or "time_us" in point.definition.reach[metric]
        if is_timed and (not options.time or described(point).times == "absent"):
            raise UserError(f"search={metric} needs times, which neither time=0 nor a simulator gives.")
        if swept := sweep.keys_behind("device", "prof"):
            raise UserError(f"A search runs on one device: give {swept[0]} one value.")
        if count_points(sweep.axes) == 1 and not sweep.intervals:
            raise UserError(f"search={metric} has nothing to choose. Give values, as in 'key=range(1,65)'.")


def run_searches(run: Run, filings: Sequence[Filing], options: RunOptions, tally: Tally) -> None:
    metric = str(options.search.metric)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    searches = [Explorer(filing, options.search, options.seed) for filing in filings]
    tally.total = sum(search.budget for search in searches)
    say(f"Round {filings[0].round.label}: searching for the best {metric} in up to {counted(tally.total, 'trial')}.")
    also = {metric, *COLUMNS, *(key for filing in filings for key in filing.sweep.keys)}
    earlier = EarlierRows(filings[0], also) if options.resume else None
    indices = count()
    with RowWriter(run.outputs, run.run_id) as writer, Progress(tally) as progress:
        pool = Pool(run, writer, tally, progress, earlier)
        for search in searches:
            try:
                jobs = search.jobs(indices, list(earlier or ()))
                pool.drain(jobs, Opening.of(search.sweep.first()), on_row=search.tell)
            finally:
                tally.winners.append(search.winner())
    if not pool.has_failed_fast:
        tally.total = tally.done
