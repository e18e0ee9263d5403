"""The rounds at which a point's time stepped.

As in airspeed velocity, a history is fitted with constant levels. Here each round begins as a level of its own, and
the two neighbours that differ least are joined until all that remain differ by more than noise and the floors.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from xbench.analysis.lineages import Lineage, Sighting
from xbench.analysis.medians import SIGMA_IN_MADS, quantile
from xbench.analysis.results import Result
from xbench.analysis.rows import MODELLED
from xbench.analysis.statistics import Drift, Thresholds, errors

# From this many rounds on, a history shows its own noise.
MIN_ROUNDS_FOR_NOISE = 8


class Step(NamedTuple):
    before: Sighting  # the last of the old level
    after: Sighting  # the first of the new one
    ratio: float  # of the two levels


class Slowdown(NamedTuple):
    """A point whose latest time is longer than it once was, whether or not the last round ran it."""

    step: Step  # that left its best level
    latest: Sighting
    ratio: float  # of its last level to its best


class Trend(NamedTuple):
    steps: dict[Result, Step]  # by the first result of each new level
    slowdowns: list[Slowdown]


@dataclass(slots=True)
class _Level:
    start: int
    count: int
    mean: float  # of the logarithms


def find_trend(lineages: Sequence[Lineage], thresholds: Thresholds) -> Trend:
    histories = [found for lineage in lineages for found in _histories(lineage)]
    # A step could be found by chance between any two rounds of any point.
    reach = quantile(1 - (1 - thresholds.confidence) / max(sum(len(history) for history, _ in histories), 1))
    trend = Trend({}, [])
    for history, is_current in histories:
        fit = _Fit(history, reach, thresholds)
        *earlier, last = levels = fit.levels()
        found = [Step(history[b.start - 1], history[b.start], math.exp(b.mean - a.mean)) for a, b in pairwise(levels)]
        trend.steps.update((step.after.result, step) for step in found)
        better = [index for index, level in enumerate(earlier) if level.mean < last.mean and fit.differ(level, last)]
        if is_current and better:
            least = min(levels[index].mean for index in better)
            best = max(index for index in better if levels[index].mean <= least + thresholds.min_change)
            trend.slowdowns.append(Slowdown(found[best], history[-1], math.exp(last.mean - levels[best].mean)))
    return trend


def _histories(lineage: Lineage) -> Iterator[tuple[list[Sighting], bool]]:
    """One for each model and timing method, and whether it still counts. A newer model puts an end to that."""
    timed = [seen for seen in lineage.sightings if seen.result.time and not seen.strays_from]
    found = defaultdict(list)
    for seen in timed:
        found[seen.model, seen.result.timing].append(seen)
    for history in found.values():
        yield history, lineage.is_current and history[-1].model == timed[-1].model


class _Fit:
    def __init__(self, history: Sequence[Sighting], reach: float, thresholds: Thresholds) -> None:
        times = [seen.result.time for seen in history if seen.result.time]
        self._logs = [math.log(time.time) for time in times]
        self._thresholds = thresholds
        drift, noise = Drift(thresholds.drift**2), 0.0
        if history[0].result.timing != MODELLED:
            noise = median(max(errors([time], drift, thresholds)).size for time in times)
        if noise and len(history) >= MIN_ROUNDS_FOR_NOISE:
            seen = SIGMA_IN_MADS * median(abs(b - a) for a, b in pairwise(self._logs)) / math.sqrt(2)
            noise = seen if noise == math.inf else max(noise, seen)
        self._chance = reach * noise

    def differ(self, a: _Level, b: _Level) -> bool:
        return self._contrast(a, b) > self._chance and abs(math.expm1(b.mean - a.mean)) > self._floor(a)

    def levels(self) -> list[_Level]:
        levels = self._joined([_Level(index, 1, log) for index, log in enumerate(self._logs)])
        return self._joined(list(self._without_spikes(levels))) if self._chance else levels

    def _floor(self, level: _Level) -> float:
        return self._thresholds.floor(math.exp(level.mean))

    @staticmethod
    def _contrast(a: _Level, b: _Level) -> float:
        return abs(b.mean - a.mean) / math.sqrt(1 / a.count + 1 / b.count)

    def _joined(self, levels: Sequence[_Level]) -> list[_Level]:
        by_start = {level.start: level for level in levels}
        by_end = {level.start + level.count: level for level in levels}
        queue: list[tuple[float, int, int, int]] = []

        def consider(border: int) -> None:
            if (a := by_end.get(border)) and (b := by_start.get(border)) and not self.differ(a, b):
                heapq.heappush(queue, (self._contrast(a, b), border, a.count, b.count))

        for level in levels:
            consider(level.start)
        while queue:
            _, border, *counts = heapq.heappop(queue)
            if border in by_start and [by_end[border].count, by_start[border].count] == counts:
                a, b = by_end.pop(border), by_start.pop(border)
                joined = _Level(a.start, a.count + b.count, (a.mean * a.count + b.mean * b.count) / sum(counts))
                by_start[joined.start] = by_end[joined.start + joined.count] = joined
                consider(joined.start)
                consider(joined.start + joined.count)
        return [by_start[start] for start in sorted(by_start)]

    def _without_spikes(self, levels: Sequence[_Level]) -> Iterator[_Level]:
        """One measured round that is off, between two levels that agree, is more likely the machine than the code."""
        for before, level, after in zip([None, *levels], levels, [*levels[1:], None], strict=False):
            if (
                before
                and after
                and level.count == 1 < before.count + after.count - 1
                and not self.differ(before, after)
            ):
                yield _Level(level.start, 1, before.mean)
            else:
                yield level
