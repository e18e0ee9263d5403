"""Timing by traces, against a model of dispatch. Its figures are tt-metal's own, from a Blackhole card."""

from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xbench.devices import traces
from xbench.devices.base import TimingRequest
from xbench.measuring.noise import summarise

REQUEST = TimingRequest(reps=20, budget_s=1, profile=False, file_stem=Path())
GAP_US = 0.88
FULL_GRID_US, WITH_ARGS_US = 3.08, 5.27


class Launch(NamedTuple):
    kernel_us: float
    dispatch_us: float = FULL_GRID_US


class Dispatcher:
    """It prepares launches one after another, at most `ahead` before they start."""

    def __init__(self, ahead=4, jitter_us=0.0):
        self._ahead, self._jitter_us, self._rng = ahead, jitter_us, np.random.default_rng(0)

    def period(self, launches):
        return traces.time_per_launch(lambda rounds: self._capture(list(launches) * rounds), room=10_000)

    def spinner(self, cycles):
        return Launch(cycles / 1350, dispatch_us=1.5)

    @contextmanager
    def _capture(self, launches):
        starts, prepared, free = [0.0] * self._ahead, 0.0, 0.0
        for launch in launches:
            prepared = max(prepared, starts[-self._ahead]) + launch.dispatch_us
            starts.append(max(prepared, free))
            free = starts[-1] + launch.kernel_us + GAP_US
        yield lambda: 40 + free + self._rng.exponential(self._jitter_us)


def times(program, baseline, **model):
    return summarise(traces.time_by_traces(Dispatcher(**model), program, baseline, REQUEST))


@pytest.mark.parametrize("kernel_us", [3.70, 7.41])
def test_an_empty_baseline_leaves_the_kernels_time(kernel_us):
    program, empty = Launch(kernel_us), Launch(0)
    found = times(program, empty, jitter_us=15)
    assert found.time_us == pytest.approx(kernel_us, rel=0.03)
    assert found.total_us == pytest.approx(kernel_us + GAP_US, rel=0.01)


@pytest.mark.parametrize("baseline", [None, Launch(0, WITH_ARGS_US)])
@pytest.mark.parametrize("kernel_us", [0, 1, 3.7])
def test_a_launch_that_dispatch_bounds_has_its_period_and_no_net_time(kernel_us, baseline):
    found = times(Launch(kernel_us, WITH_ARGS_US), baseline, jitter_us=15)
    assert (found.time_us, found.usable_us) == (None, None)
    assert found.total_us == pytest.approx(WITH_ARGS_US, rel=0.01)
    assert "Dispatch bounds the launch" in found.warnings[-1]


@given(
    kernel_us=st.floats(0, 50) | st.floats(50, 5000),
    share=st.floats(0, 0.5),
    dispatch_us=st.floats(1.5, 60),
    ahead=st.integers(1, 8),
)
def test_a_net_time_is_right_or_absent(kernel_us, share, dispatch_us, ahead):
    found = times(Launch(kernel_us, dispatch_us), Launch(share * kernel_us, dispatch_us), ahead=ahead)
    if found.time_us is not None:
        assert found.time_us == pytest.approx((1 - share) * kernel_us, abs=traces.SAME_SHARE * found.total_us)
    elif ahead > 1:
        is_near_the_floor = share * kernel_us + GAP_US == pytest.approx(1.5, rel=0.1)
        assert kernel_us + GAP_US < 1.1 * dispatch_us or is_near_the_floor


@given(launch_us=st.floats(0.5, 1e5), replay_us=st.floats(0, 500), room=st.integers(5, 10_000))
def test_the_cost_of_a_replay_cancels_and_the_traces_fit(launch_us, replay_us, room):
    held = []

    @contextmanager
    def capture(launches):
        held.append(launches)
        assert sum(held) <= room
        yield lambda: replay_us + launches * launch_us
        held.remove(launches)

    with traces.time_per_launch(capture, room) as sample:
        assert sample() == pytest.approx(launch_us)
        long = max(held)
        cannot_grow = long == traces.MAX_TRACE_LAUNCHES or (traces.TRACE_RATIO + 1) * long > room
        assert cannot_grow or replay_us + long * launch_us >= traces.LONG_TRACE_US
    assert held == []
