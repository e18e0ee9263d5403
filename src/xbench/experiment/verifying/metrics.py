"""Working out an experiment's metrics for a point that passed."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

from xbench.errors import suggest
from xbench.experiment.schema import values
from xbench.experiment.scope import Lazy, Scope, Unavailable
from xbench.hardware import peaks

# What some devices and runs count, and others do not. Any other name that is missing must be a slip.
_KNOWN = re.compile(
    r"(dram|l1)_(read|write)_bytes|multicast_bytes|busiest_(link|bank)(_share)?|waiting_[a-z_]+_share|simulated_cycles"
    r"|(clock|counted)_mhz|start_skew_cycles|launch_period_us|(dram|matrix)_peak_share"
)


class Counters:
    """What the device counted, as attributes."""

    def __init__(self, counted: Mapping[str, Any], warn: Callable[[str], None]) -> None:
        vars(self).update(counted, _warn=warn)

    def __getattr__(self, name: str) -> Any:
        counted = [known for known in vars(self) if not known.startswith("_")]
        is_among_its_kind = name.startswith("waiting_") and any(known.startswith("waiting_") for known in counted)
        if is_among_its_kind or not _KNOWN.fullmatch(name):
            hint = suggest(name, [*counted, "dram_read_bytes", "dram_write_bytes"])
            self._warn(f"There is no counter '{name}', so the metrics that use it are left empty.{hint}")
        raise Unavailable


def work_out_metrics(
    outer: Scope, time_us: float | None, counters: Mapping[str, Any], warn: Callable[[str], None]
) -> dict[str, float | None]:
    """A metric is None if its `when` is false, or if it needs a time, a counter or a metric that there is not."""
    metrics = outer.definition.sections.metrics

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

    provided = {"time_us": Lazy(time), "counters": Counters(counters, warn)}
    if (mhz := counters.get("clock_mhz")) and "device" not in outer.definition.kinds:
        device = outer["device"]
        as_clocked = {"clock_mhz": mhz, "peak_tflops": peaks.tflops(device.cols * device.rows, mhz)}
        provided["device"] = SimpleNamespace(**vars(device) | as_clocked)
    scope = outer.within(provided, own={name: Lazy(partial(value, name)) for name in metrics})
    results: dict[str, float | None] = dict.fromkeys(metrics)
    for name in metrics:
        try:
            results[name] = scope[name]
        except Unavailable:
            continue
    return results
