"""Running points on this machine."""

from collections.abc import Callable, Iterator, Sequence

from xbench.config.sweep import Sweep
from xbench.results.store import RowWriter
from xbench.runner.filing import Filing
from xbench.runner.jobs import Job, Run
from xbench.runner.progress import Progress
from xbench.runner.resume import EarlierRows
from xbench.runner.supervision.pool import Opening, Pool
from xbench.runner.tally import Tally
from xbench.runner.workers import workers_that_fit


def jobs_of(filings: Sequence[Filing], keep: Callable[[int], bool] = lambda index: True) -> Iterator[Job]:
    pairs = ((filing, values) for filing in filings for values in filing.sweep.all_values())
    return (filing.job(values, index) for index, (filing, values) in enumerate(pairs) if keep(index))


def run_here(
    run: Run,
    sweeps: Sequence[Sweep],
    jobs: Callable[[], Iterator[Job]],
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
    # A bar would be drawn over what a script prints.
    with_bar = not any(opening.for_script for opening in openings)
    with RowWriter(run.outputs, run.run_id) as writer, Progress(tally, with_bar) as progress:
        pool = Pool(run, writer, tally, progress, earlier)
        for opening in openings:
            if pool.has_failed_fast:
                break
            is_spread = may_spread and not opening.for_script  # scripts print, and may write files
            spread = workers_that_fit(opening.device, sweeps, tally.total // len(openings)) if is_spread else 1
            pool.drain(
                (job for job in jobs() if len(openings) == 1 or Opening.of(job.point) == opening), opening, spread
            )
