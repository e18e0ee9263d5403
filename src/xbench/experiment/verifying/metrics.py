"""Working out an experiment's metrics for a point that passed."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from xbench.experiment import values
from xbench.experiment.formulas.scope import Lazy, Unavailable
from xbench.experiment.planning.launch import Launch


class Counters:
    """What the device counted, as attributes. Most devices count nothing."""

    def __init__(self, counted: Mapping[str, Any]) -> None:
        vars(self).update(counted)

    def __getattr__(self, name: str) -> Any:
        raise Unavailable


def work_out_metrics(launch: Launch, time_us: float | None, counters: Mapping[str, Any]) -> dict[str, float | None]:
    """A metric is None if its `when` is false, or if it needs a time, a counter or a metric that there is not."""
    metrics = launch.point.sections.metrics

    def time() -> float:
        if time_us is None:
            raise Unavailable
        return time_us

    def value(name: str) -> float:
        if not scope.read(metrics[name].when, f"metrics.{name}.when", values.truth):
            raise Unavailable
        result = scope.read(
            metrics[name].value, f"metrics.{name}.value", lambda v: v if v is None else values.number(v)
        )
        if result is None or not math.isfinite(result):
            raise Unavailable
        return result

    provided = {"time_us": Lazy(time), "counters": Counters(counters)}
    scope = launch.scope.within(provided, own={name: Lazy(partial(value, name)) for name in metrics})
    results: dict[str, float | None] = dict.fromkeys(metrics)
    for name in metrics:
        try:
            results[name] = scope[name]
        except Unavailable:
            continue
    return results
