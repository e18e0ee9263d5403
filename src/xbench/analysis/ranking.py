"""A round's points from best to worst, and which of them the model cannot tell from the best."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from xbench.analysis.results import Result
from xbench.analysis.rows import MODELLED, Metric
from xbench.analysis.trust import Trust, gap_between

TOTAL = Metric("total_us", "us", "lower", True)
NET = Metric("time_us", "us", "lower", True)


class Place(NamedTuple):
    value: float
    point: Result


class Ranking(NamedTuple):
    metric: Metric
    places: list[Place]  # the best first

    @property
    def best(self) -> Place:
        return self.places[0]

    def tied(self, trust: Trust | None, value: float | None = None) -> list[Place]:
        """The places after the first that are not surely worse than it, or than `value`. Only modelled times tie."""
        if not (trust and self.metric.timed and self.best.point.timing == MODELLED):
            return []
        value, sign = self.best.value if value is None else value, _sign(self.metric)
        return [
            p for p in self.places[1:] if sign * p.value < sign * value or trust.doubts(gap_between(p.value, value))
        ]


def rankings(points: Sequence[Result], with_net: bool = False) -> dict[str, Ranking]:
    """By the time, then by each metric that says which way is better."""
    found = {TOTAL.name: Ranking(TOTAL, [])}
    for point in points:
        for metric, value in _values(point, with_net):
            if metric.name not in found:
                found[metric.name] = Ranking(metric, [])
            found[metric.name].places.append(Place(value, point))
    for metric, places in found.values():
        places.sort(key=attrgetter("value"), reverse=_sign(metric) < 0)
    return {name: ranking for name, ranking in found.items() if ranking.places}


def _sign(metric: Metric) -> int:
    return -1 if metric.better == "higher" else 1


def _values(point: Result, with_net: bool) -> Iterator[tuple[Metric, float]]:
    if point.time and point.timing:
        yield TOTAL, point.time.time
        if with_net and (net := point.timed[point.timing][0].time_us or 0) > 0:
            yield NET, net
    yield from ((metric, value) for metric, value, _ in point.metrics if metric.better)
