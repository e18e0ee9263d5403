"""The rounds at which a point's time stepped.

As in airspeed velocity, a history is fitted with constant levels. Here each round begins as a level of its own, and
the two neighbours that differ least are joined until all that remain differ by more than noise and the floors.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from xbench.analysis.matching import match
from xbench.analysis.medians import SIGMA_IN_MADS, quantile
from xbench.analysis.results import Key, Result
from xbench.analysis.rows import MODELLED
from xbench.analysis.selection import Side
from xbench.analysis.statistics import Drift, Thresholds, errors

# From this many rounds on, a history shows its own noise.
MIN_ROUNDS_FOR_NOISE = 8


class TimeInRound(NamedTuple):
    round: int  # its position in the history
    result: Result
    time: float
    error: float  # of the time's logarithm


class Step(NamedTuple):
    before: TimeInRound  # the last of the old level
    after: TimeInRound  # the first of the new one
    ratio: float  # of the two levels


class Trend(NamedTuple):
    steps: dict[Result, Step]  # by the first result of each new level
    # For each point of the last round that is slower than it once was: the step that left its best level.
    slowdowns: dict[Result, Step]


@dataclass(slots=True)
class _Level:
    start: int
    count: int
    mean: float  # of the logarithms


def find_trend(rounds: Sequence[Side], thresholds: Thresholds, ignore: Sequence[str]) -> Trend:
    histories = _histories(rounds, thresholds, ignore)
    # A step could be found by chance between any two rounds of any point.
    reach = quantile(1 - (1 - thresholds.confidence) / max(sum(map(len, histories)), 1))
    last = max((history[-1].round for history in histories), default=0)
    steps: dict[Result, Step] = {}
    slowdowns = {}
    for history in histories:
        fit = _Fit(history, reach, thresholds)
        levels = fit.levels()
        found = [Step(history[b.start - 1], history[b.start], math.exp(b.mean - a.mean)) for a, b in pairwise(levels)]
        steps |= {step.after.result: step for step in found}
        better = [index for index, level in enumerate(levels[:-1]) if level.mean < levels[-1].mean]
        if history[-1].round == last and (
            better := [index for index in better if fit.differ(levels[index], levels[-1])]
        ):
            best = min(levels[index].mean for index in better)
            latest_best = max(index for index in better if levels[index].mean <= best + thresholds.min_change)
            slowdowns[history[-1].result] = found[latest_best]
    return Trend(steps, slowdowns)


def _histories(rounds: Sequence[Side], thresholds: Thresholds, ignore: Sequence[str]) -> list[list[TimeInRound]]:
    """One for each point, model and timing method. A point that gains or loses a parameter keeps its history."""
    found: dict[tuple[Key, str | None, str | None], list[TimeInRound]] = {}
    drift, earlier = Drift(thresholds.drift**2), None
    for index, side in enumerate(rounds):
        keys = {result: (result.key, side.setup.model, result.timing) for result in side.results if result.time}
        if earlier and not all(key in found for key in keys.values()):
            for old, new in match(earlier.results, side.results, ignore):
                if old and new in keys and keys[new] not in found:
                    found[keys[new]] = list(found.get((old.key, *keys[new][1:]), ()))
        for result, key in keys.items():
            assert result.time
            error = 0.0 if result.timing == MODELLED else max(errors([result.time], drift, thresholds)).size
            found.setdefault(key, []).append(TimeInRound(index, result, result.time.time, error))
        earlier = side if keys else earlier
    return list(found.values())


class _Fit:
    def __init__(self, history: Sequence[TimeInRound], reach: float, thresholds: Thresholds) -> None:
        self._logs = [math.log(reading.time) for reading in history]
        self._thresholds = thresholds
        noise = median(reading.error for reading in history)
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
