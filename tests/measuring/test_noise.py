import itertools
from pathlib import Path

import numpy as np
import pytest

from xbench.analysis.medians import MIN_SAMPLES
from xbench.devices.base import Timing, TimingRequest
from xbench.devices.sampling import MAX_SAMPLES, sample
from xbench.measuring.noise import summarise


def request(reps=None, budget_s=600):
    return TimingRequest(reps, budget_s, False, Path())


def test_sampling_stops_when_steady_at_reps_or_when_the_budget_ends():
    wild = itertools.cycle([1.0, 50.0, 100.0]).__next__
    assert len(sample(lambda: 1.0, None, request())[0]) == MIN_SAMPLES
    assert len(sample(wild, None, request())[0]) == MAX_SAMPLES
    assert len(sample(wild, None, request(budget_s=0))[0]) == 3
    assert len(sample(wild, None, request(reps=25, budget_s=0))[0]) == 25


def test_the_baseline_takes_turns_and_the_program_is_last():
    clock = itertools.count().__next__
    assert sample(clock, clock, request(reps=2)) == ((1, 3), (0, 2))


@pytest.mark.parametrize(("gain", "within"), [(-1, True), (0.2, True), (5, False)])
def test_a_difference_within_noise_is_flagged_and_never_clamped(gain, within):
    baseline = np.random.default_rng(1).normal(10, 0.5, 30)
    times = summarise(Timing("trace", tuple(baseline + gain), tuple(baseline)))
    assert times.time_us == pytest.approx(gain)
    assert times.is_within_noise == within == any("within the noise" in warning for warning in times.warnings)


def test_a_noisy_median_is_warned_of():
    assert "Noisy" in summarise(Timing("trace", (8.0, 9.0, 10.0, 11.0, 12.0))).warnings[0]
    assert not summarise(Timing("trace", (10.0, 10.01, 10.02) * 3 + (500.0,))).warnings
