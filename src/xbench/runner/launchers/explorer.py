"""Choosing a search's next point from the results so far, with Optuna."""

import json
import math
import random
import time
from collections.abc import Iterator, Sequence
from itertools import count
from operator import itemgetter
from typing import Any

import optuna

from xbench.analysis.text import label
from xbench.config.axes import Axis, count_points
from xbench.config.options import Search
from xbench.runner.filing import Filing
from xbench.runner.jobs import Job
from xbench.runner.precheck import described
from xbench.runner.rows import Row
from xbench.runner.tally import Winner

TIMES = ("time_us", "total_us")
# What is read of a trial's row, beside its metric and the swept keys.
COLUMNS = ("xb_within_noise", "xb_params", "round", "xb_chip", "device_version")
# After this many suggestions of points already tried, the next point is drawn at random.
PATIENCE = 3


class Explorer:
    """One sweep's search. A position is a step on each axis, then a number for each interval."""

    def __init__(self, filing: Filing, search: Search, seed: int) -> None:
        self._filing, sweep = filing, filing.sweep
        self.sweep, self._search, self._metric = sweep, search, str(search.metric)
        self.budget = search.trials if sweep.intervals else min(search.trials, count_points(sweep.axes))
        declared = sweep.first().definition.sections.metrics.get(self._metric)
        self._sign = -1 if declared and declared.better == "higher" else 1
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=max(3, min(10, self.budget // 3)))
        self._study = optuna.create_study(sampler=sampler)
        self._random = random.Random(seed)
        self._axes = [_sorted(axis) for axis in sweep.axes]
        self._space: dict[str, optuna.distributions.BaseDistribution] = {
            **{f"axis {number}": _distribution(axis) for number, axis in enumerate(self._axes)},
            **{key: optuna.distributions.FloatDistribution(i.low, i.high) for key, i in sweep.intervals.items()},
        }
        self._scores: dict[tuple[Any, ...], float | None] = {}
        self._running: dict[int, tuple[optuna.Trial, tuple[Any, ...]]] = {}
        self._best: tuple[float, Job, Row] | None = None
        self._scored: list[tuple[float, dict[str, Any]]] = []  # with their parameters

    def jobs(self, indices: Iterator[int], earlier: Sequence[Row]) -> Iterator[Job]:
        """The points of the `earlier` rows come first, so that a search goes on from all that it knows."""
        for position in self._positions_of(earlier)[: self.budget]:
            self._study.enqueue_trial(dict(zip(self._space, position, strict=True)))
        deadline = time.monotonic() + (self._search.seconds or math.inf)
        while len(self._scores) < self.budget and (not self._scores or time.monotonic() < deadline):
            trial, position = self._ask()
            index = next(indices)
            self._running[index] = trial, position
            self._scores[position] = None
            yield self._filing.job(self._values(position), index)

    def tell(self, job: Job, row: Row) -> None:
        trial, position = self._running.pop(job.filed.index)
        score = self._scores[position] = self._score(row)
        self._finish(trial, score)
        if score is not None:
            self._scored.append((score, json.loads(row["xb_params"])))
            if self._best is None or score < self._best[0]:
                self._best = score, job, row

    def winner(self) -> Winner:
        if self._best is None:
            return Winner(self.sweep.exp, self._metric, None, False, "")
        score, (point, filed), row = self._best
        is_timed = self._metric in TIMES or "time_us" in point.definition.reach[self._metric]
        is_modelled = is_timed and described(point).times == "modelled"
        (_, best), *rest = sorted(self._scored, key=itemgetter(0))
        fixed = {key: value for key, value in best.items() if all(params.get(key) == value for _, params in rest)}
        others = [
            (self._sign * own, label(params, [key for key in params if key not in fixed])) for own, params in rest
        ]
        stored = row["round"], row.get("xb_chip"), row.get("device_version")
        return Winner(point.exp, self._metric, self._sign * score, is_modelled, filed.command, others, fixed, *stored)

    def _score(self, row: Row) -> float | None:
        """Lower is better."""
        value = row.get(self._metric) if row["status"] == "ok" else None
        # A time within the noise of its baseline is no time, and would win every search.
        if value is None or (self._metric == "time_us" and row.get("xb_within_noise")):
            return None
        return float(self._sign * value)

    def _values(self, position: tuple[Any, ...]) -> dict[str, Any]:
        steps = [axis[step] for axis, step in zip(self._axes, position, strict=False)]
        values = {key: value for step in steps for key, value in step.items()}
        return values | dict(zip(self.sweep.intervals, position[len(steps) :], strict=True))

    def _positions_of(self, rows: Sequence[Row]) -> list[tuple[Any, ...]]:
        """Of those rows that lie in the space, the best first."""
        own = [row for row in rows if row["exp"] == self.sweep.exp]
        positions = []
        for row in sorted(own, key=lambda row: math.inf if (score := self._score(row)) is None else score):
            steps = [_step_of(axis, row) for axis in self._axes]
            numbers = [
                row[key] if isinstance(row[key], float) and interval.low <= row[key] <= interval.high else None
                for key, interval in self.sweep.intervals.items()
            ]
            if None not in (position := (*steps, *numbers)):
                positions.append(position)
        return list(dict.fromkeys(positions))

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
            position = (*steps, *(self._random.uniform(i.low, i.high) for i in self.sweep.intervals.values()))
            if position not in self._scores:
                return dict(zip(self._space, position, strict=True))

    def _finish(self, trial: optuna.Trial, score: float | None) -> None:
        # The sampler counts a pruned trial among the worst, so it steers away from points that fail.
        self._study.tell(trial, score, optuna.trial.TrialState.PRUNED if score is None else None)


def _step_of(axis: Axis, row: Row) -> int | None:
    if len(axis) == 1:
        return 0
    (key, values), *others = axis.columns.items()
    if isinstance(values, range) and not others:
        return values.index(row[key]) if type(row[key]) is int and row[key] in values else None
    return next((step for step in range(len(axis)) if all(row[k] == v for k, v in axis[step].items())), None)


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
