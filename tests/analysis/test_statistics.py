import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.synthetic_runs import draw
from xbench.analysis import statistics
from xbench.analysis.medians import median_error, median_errors
from xbench.analysis.statistics import Thresholds, pool_drift, summarize
from xbench.errors import UserError

DEFAULTS = Thresholds()
TIMES = st.lists(st.floats(50, 200), min_size=1, max_size=4)


def runs(times, error=0.002):
    return summarize(times, [error] * len(times))


def judge(
    *pairs,
):
    thresholds = DEFAULTS.on("blackhole")
    return [found for found, _ in statistics.judge(pairs, pool_drift(pairs, thresholds.drift), thresholds)]


def simulated(rng, time, count, points=3000, drift=0.01):
    samples = [draw(rng, [time] * points, drift=drift) for _ in range(count)]
    medians = np.array([np.median(run, axis=1) for run in samples])
    errors = np.array([median_errors(run) for run in samples]) / medians
    return [summarize(*point) for point in zip(medians.T.tolist(), errors.T.tolist(), strict=True)]


@pytest.mark.parametrize(("count", "change"), [(1, 1.07), (3, 1.05)])
def test_error_rates_of_comparisons_of_one_point(count, change):
    rng = np.random.default_rng(1)
    a, same, slower = (simulated(rng, time, count) for time in (100, 100, 100 * change))
    found = [[judge(pair)[0] for pair in zip(a, b, strict=True)] for b in (same, slower)]
    assert np.isin(found[0], ["faster", "slower"]).mean() <= 0.01
    assert found[0].count("same") / len(a) > 0.75
    assert found[1].count("slower") / len(a) >= 0.95


def test_repeats_reveal_a_card_that_drifts_more_than_assumed():
    rng = np.random.default_rng(2)
    pairs = list(zip(*(simulated(rng, 100, 3, 1000, drift=0.04) for _ in "ab"), strict=True))
    assert math.sqrt(pool_drift(pairs, 0.01).variance) == pytest.approx(0.04, rel=0.1)
    assert np.isin(judge(*pairs), ["faster", "slower"]).mean() <= 0.01


def test_one_erratic_point_is_unsure_and_spoils_no_other():
    steady = (runs([100, 100.5, 101]), runs([105, 105.5, 106]))
    assert judge((runs([100, 150, 220]), runs([130, 180, 250])), *[steady] * 20) == ["unsure"] + ["slower"] * 20


@pytest.mark.parametrize(
    ("a", "b", "error", "expected"),
    [
        (100, 101, 0.002, "same"),
        (100, 103, 0.002, "unsure"),
        (100, 106, 0.002, "slower"),
        (100, 101, 0.05, "unsure"),
        (100, 110, 0.05, "unsure"),
        (0.1, 0.085, 0.002, "same"),
        (100, 300, math.nan, "unsure"),
    ],
)
def test_a_change_needs_significance_and_both_floors(a, b, error, expected):
    assert judge((runs([a], error), runs([b], error))) == [expected]


def test_runs_of_one_sample_are_judged_by_their_repeats():
    assert judge((runs([100, 101, 102], math.nan), runs([120, 121, 122], math.nan))) == ["slower"]


@given(TIMES, TIMES)
def test_swapping_the_sides_never_gives_the_same_direction(a, b):
    a, b = runs(a), runs(b)
    (forth,), (back,) = judge((a, b)), judge((b, a))
    assert forth != back or forth in ("same", "unsure")
    assert judge((a, a))[0] in ("same", "unsure")


@pytest.mark.parametrize("count", [30, 200])
def test_the_medians_error_is_how_far_medians_scatter(count):
    samples = np.random.default_rng(0).normal(100, 2, (4000, count))
    assert median_errors(samples).mean() == pytest.approx(np.median(samples, axis=1).std(), rel=0.05)
    assert median_error(samples[0].tolist()) == median_errors(samples)[0] and math.isnan(median_error([1.0]))


def test_few_samples_get_an_error_that_still_covers_the_truth():
    samples = np.random.default_rng(0).normal(100, 2, (4000, 3))
    assert (abs(np.median(samples, axis=1) - 100) > 2.576 * median_errors(samples)).mean() < 0.01


def test_a_large_unchanged_comparison_is_seldom_called_changed_and_one_slow_point_is_still_found():
    rng = np.random.default_rng(3)
    pairs = list(zip(*(simulated(rng, 100, 1, 20_000) for _ in "ab"), strict=True))
    found = [judge(*pairs[start : start + 200]) for start in range(0, len(pairs), 200)]
    assert sum("slower" in verdicts or "faster" in verdicts for verdicts in found) <= 2
    assert found[0].count("same") > 150
    assert judge((runs([100]), runs([110])), *pairs[:199])[0] == "slower"


@pytest.mark.parametrize("given", [{"min_change": 2}, {"confidence": 99}, {"drift": math.nan}, {"min_change_us": -1}])
def test_a_limit_out_of_range_is_refused(given):
    with pytest.raises(UserError, match=next(iter(given))):
        Thresholds(**given)
