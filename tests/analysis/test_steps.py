import numpy as np
import pytest

from xbench.analysis.lineages import lineages
from xbench.analysis.rows import StoredRow
from xbench.analysis.selection import Setup, Side
from xbench.analysis.statistics import Thresholds
from xbench.analysis.steps import find_trend

BLANK = StoredRow._make([None] * len(StoredRow._fields))._replace(
    status="ok", time_us=1.0, noise=0.003, metrics=(), values=()
)


def trend(times, timing="model", params=None):
    rows = [
        BLANK._replace(total_us=float(time), timing=timing, xb_params=params and params[index])
        for index, time in enumerate(times)
    ]
    found = find_trend(lineages([Side("", Setup(), [row]) for row in rows], ()), Thresholds())
    return [step.after.round for step in found.steps.values()], [slow.step.after.round for slow in found.slowdowns]


@pytest.mark.parametrize(
    ("times", "steps", "slow_since"),
    [
        ([10, 10.1, 10, 10.1], [], []),
        ([10, 10, 13, 13, 13], [2], [2]),
        ([10, 13, 10], [1, 2], []),
        ([20, 10, 15, 12, 12], [1, 2, 3], [2]),
        ([10, 15, 10, 15, 15], [1, 2, 3], [3]),
    ],
)
def test_modelled_times_step_wherever_they_pass_the_floors(times, steps, slow_since):
    assert trend(times) == (steps, slow_since)


def test_a_creep_of_changes_that_are_each_too_small_is_a_slowdown():
    assert trend(10 * 1.015 ** np.arange(10))[1]


def test_a_point_keeps_its_history_when_a_parameter_is_added():
    assert trend([10, 13, 13], params=['{"n": 1}', '{"n": 1}', '{"n": 1, "depth": 2}']) == ([1], [1])


@pytest.mark.parametrize("noise", [0.01, 0.03])
def test_measured_histories_step_only_where_the_truth_does(noise):
    rng = np.random.default_rng(0)
    flat = [100 * np.exp(rng.normal(0, noise, 60)) for _ in range(100)]
    assert sum(bool(trend(times, "trace")[0]) for times in flat) <= 3
    for times in flat:
        times[40:] *= 1 + 8 * noise
        times[10] *= 1.5
    assert sum(trend(times, "trace") == ([40], [40]) for times in flat) >= 90
