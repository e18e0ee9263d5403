"""Looking for the best point of a space too large to sweep, with Optuna. Every trial is an ordinary row."""

import math
import random
import time
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import optuna

from xbench.config import tree
from xbench.config.options import RunOptions, Search
from xbench.config.overrides import as_override_text
from xbench.config.sweep import Axis, count_points
from xbench.config.variant import Variant
from xbench.errors import UserError, suggest
from xbench.results.store import RowWriter
from xbench.runner.precheck import described
from xbench.runner.progress import Progress
from xbench.runner.resume import EarlierRows
from xbench.runner.supervision.pool import Pool
from xbench.runner.tally import Tally, Winner
from xbench.runner.tasks import Batch, Run, Task
from xbench.terminal import counted, say

TIMES = ("time_us", "total_us")
# After this many suggestions of points already tried, the next point is drawn at random.
PATIENCE = 3


def check_search(variants: Sequence[Variant], options: RunOptions) -> None:
    metric = str(options.search.metric)
    if options.launcher.kind != "local":
        raise UserError("A search chooses each point from the last ones' results, so it cannot use launcher=slurm.")
    for variant in variants:
        config = variant.at(variant.first_point())
        metrics = config.definition.sections.metrics
        if metric not in (known := [*TIMES, *metrics]):
            hint = suggest(metric, known) or f" It has: {', '.join(known)}."
            raise UserError(f"search={metric}: {variant.exp} has no such metric.{hint}")
        if metric in metrics and metrics[metric].better is None:
            raise UserError(f"search={metric}: give metrics.{metric} in {variant.file} `better: higher` or `lower`.")
        is_timed = metric in TIMES or "time_us" in config.definition.reach[metric]
        if is_timed and (not options.time or described(config).times == "absent"):
            raise UserError(f"search={metric} needs times, which neither time=0 nor a simulator gives.")
        if swept := variant.keys_behind("device", "prof"):
            raise UserError(f"A search runs on one device: give {swept[0]} one value.")
        if count_points(variant.axes) == 1 and not variant.intervals:
            raise UserError(f"search={metric} has nothing to choose. Give values, as in 'key=range(1,65)'.")


def run_searches(run: Run, batches: Sequence[Batch], options: RunOptions, tally: Tally) -> None:
    metric = str(options.search.metric)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    searches = [Explorer(batch, options.search, options.seed) for batch in batches]
    tally.total = sum(search.budget for search in searches)
    say(f"Round {batches[0].round}: searching for the best {metric} in up to {counted(tally.total, 'trial')}.")
    earlier = EarlierRows(run.outputs, batches[0].round, also=[metric, "xb_within_noise"]) if options.resume else None
    indices = count()
    with RowWriter(run.outputs, run.run_id) as writer, Progress(tally) as progress:
        pool = Pool(run, writer, tally, progress, earlier)
        for search in searches:
            config = search.variant.at(search.variant.first_point())
            try:
                pool.drain(search.tasks(indices), config.device, config.options.prof, search.tell)
            finally:
                tally.winners.append(search.winner())
    if not pool.has_failed_fast:
        tally.total = tally.done


class Explorer:
    """One variant's search. A position is a step on each axis, then a number for each interval."""

    def __init__(self, batch: Batch, search: Search, seed: int) -> None:
        self._batch, self._search, self._metric = batch, search, str(search.metric)
        self.variant = variant = batch.variant
        self.budget = search.trials if variant.intervals else min(search.trials, count_points(variant.axes))
        declared = variant.at(variant.first_point()).definition.sections.metrics.get(self._metric)
        self._sign = -1 if declared and declared.better == "higher" else 1
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=max(3, min(10, self.budget // 3)))
        self._study = optuna.create_study(sampler=sampler)
        self._random = random.Random(seed)
        self._axes = [_sorted(axis) for axis in variant.axes]
        self._space: dict[str, optuna.distributions.BaseDistribution] = {
            **{f"axis {number}": _distribution(axis) for number, axis in enumerate(self._axes)},
            **{key: optuna.distributions.FloatDistribution(i.low, i.high) for key, i in variant.intervals.items()},
        }
        self._scores: dict[tuple[Any, ...], float | None] = {}
        self._running: dict[int, tuple[optuna.Trial, tuple[Any, ...]]] = {}
        self._best: tuple[float, dict[str, Any]] | None = None

    def tasks(self, indices: Iterator[int]) -> Iterator[Task]:
        deadline = time.monotonic() + (self._search.seconds or math.inf)
        while len(self._scores) < self.budget and (not self._scores or time.monotonic() < deadline):
            trial, position = self._ask()
            index = next(indices)
            self._running[index] = trial, position
            self._scores[position] = None
            steps = [axis[step] for axis, step in zip(self._axes, position, strict=False)]
            point = {key: value for step in steps for key, value in step.items()}
            yield Task(
                index, self._batch, point | dict(zip(self.variant.intervals, position[len(steps) :], strict=True))
            )

    def tell(self, task: Task, row: dict[str, Any]) -> None:
        trial, position = self._running.pop(task.index)
        value = row.get(self._metric) if row["status"] == "ok" else None
        # A time within the noise of its baseline is no time, and would win every search.
        if self._metric == "time_us" and row.get("xb_within_noise"):
            value = None
        score = self._scores[position] = None if value is None else self._sign * value
        self._finish(trial, score)
        if score is not None and (self._best is None or score < self._best[0]):
            self._best = score, task.point

    def winner(self) -> Winner:
        variant = self.variant
        if self._best is None:
            return Winner(variant.exp, self._metric, None, False, [])
        score, point = self._best
        config = variant.at(point)
        is_timed = self._metric in TIMES or "time_us" in config.definition.reach[self._metric]
        words = [f"+exp={variant.exp}", *(f"{g}={name}" for g, name in variant.groups.items() if g != "exp")]
        words += [f"{key}={text}" for key, text in variant.literal_options.items() if key not in ("note", "round")]
        for key, value in point.items():
            is_new = tree.get(variant.config, key) is tree.MISSING and not variant.is_option(key)
            words.append(f"~{key}" if value is tree.MISSING else f"{'+' * is_new}{key}={as_override_text(value)}")
        return Winner(
            variant.exp, self._metric, self._sign * score, is_timed and described(config).times == "modelled", words
        )

    def _ask(self) -> tuple[optuna.Trial, tuple[Any, ...]]:
        """A position not tried yet. There is one, since the budget is at most the size of the space."""
        for attempt in count():
            if attempt >= PATIENCE:
                self._study.enqueue_trial(self._untried())
            trial = self._study.ask(self._space)
            position = tuple(trial.params[name] for name in self._space)
            if position not in self._scores:
                return trial, position
            self._study.tell(trial, state=optuna.trial.TrialState.FAIL)  # the sampler ignores it
        raise AssertionError

    def _untried(self) -> dict[str, Any]:
        while True:
            steps = [self._random.randrange(len(axis)) for axis in self._axes]
            position = (*steps, *(self._random.uniform(i.low, i.high) for i in self.variant.intervals.values()))
            if position not in self._scores:
                return dict(zip(self._space, position, strict=True))

    def _finish(self, trial: optuna.Trial, score: float | None) -> None:
        # The sampler counts a pruned trial among the worst, so it steers away from points that fail.
        self._study.tell(trial, score, optuna.trial.TrialState.PRUNED if score is None else None)


def _is_numeric(axis: Axis) -> bool:
    first, *others = axis.columns.values()
    return not others and (isinstance(first, range) or all(type(value) in (int, float) for value in first))


def _sorted(axis: Axis) -> Axis:
    """So that neighbouring steps are neighbouring values."""
    if not _is_numeric(axis):
        return axis
    return Axis({key: values if isinstance(values, range) else sorted(values) for key, values in axis.columns.items()})


def _distribution(axis: Axis) -> optuna.distributions.BaseDistribution:
    if _is_numeric(axis):
        return optuna.distributions.IntDistribution(0, len(axis) - 1)
    return optuna.distributions.CategoricalDistribution(range(len(axis)))
