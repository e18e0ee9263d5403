import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xbench.experiment.verifying.comparison import Criteria, compare, correlation
from xbench.hardware.arrays import poison, round_to_blocks
from xbench.hardware.tensors import TensorSpec

ALL_CRITERIA = [Criteria(), Criteria(atol=1e30), Criteria(rtol=1e30), Criteria(ulp=1e9), Criteria(pcc=0.01)]
RAMP = np.linspace(1, 2, 1024, dtype=np.float32).reshape(32, 32)


def test_a_failure_says_how_many_where_and_what():
    actual = np.arange(12, dtype=np.uint32).reshape(3, 4)
    expect = actual.copy()
    expect[2, 2:] = 255
    message = compare(actual, expect, Criteria()).message
    assert message == "2 of 12 values differ; first at [2, 2]: got 10 (0xa), expected 255 (0xff)"


@pytest.mark.parametrize("criteria", ALL_CRITERIA)
def test_nan_and_a_wrong_infinity_never_pass(criteria):
    for got, wanted in [(np.nan, 1), (1, np.nan), (np.nan, np.nan), (np.inf, 1), (1, np.inf), (np.inf, -np.inf)]:
        actual, expect = RAMP.copy(), RAMP.copy()
        actual[3, 4], expect[3, 4] = got, wanted
        assert "[3, 4]" in compare(actual, expect, criteria).message
    actual[3, 4] = expect[3, 4]
    assert compare(actual, expect, criteria) is None


@pytest.mark.parametrize("criteria", ALL_CRITERIA)
@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "bfloat8_b"])
def test_an_unwritten_output_never_passes(dtype, criteria):
    assert "never written" in compare(poison(TensorSpec("t", (32, 32), dtype, "tile")), RAMP, criteria).message


@given(st.integers(0x0080, 0x7E00), st.integers(1, 5))
def test_ulp_counts_steps_of_the_actual_type(bits, steps):
    bits -= max(0, (bits & 0x7F) + steps - 0x80)  # stay within one power of two
    expect, actual = (np.array([b], np.uint16).view(ml_dtypes.bfloat16) for b in (bits, bits + steps))
    assert compare(actual, expect.astype(np.float64), Criteria(ulp=steps)) is None
    assert compare(actual, expect.astype(np.float64), Criteria(ulp=steps - 0.5))


@given(st.integers(0, 2**32), st.floats(0, 0.2), st.floats(0, 0.2))
def test_tolerance_and_pcc_agree_with_numpy(seed, atol, rtol):
    rng = np.random.default_rng(seed)
    expect = rng.standard_normal(50)
    actual = expect + 0.1 * rng.standard_normal(50)
    difference = compare(actual, expect, Criteria(atol, rtol))
    wrong = difference.wrong if difference else np.zeros(50, bool)
    assert np.array_equal(wrong, ~np.isclose(actual, expect, rtol, atol))
    assert correlation(actual, expect, np.ones(50, bool)) == pytest.approx(np.corrcoef(actual, expect)[0, 1])


def test_a_constant_output_has_no_correlation():
    assert "PCC is 0.000000" in compare(np.full_like(RAMP, 0.1), RAMP, Criteria(pcc=0.5)).message


def test_unsigned_values_do_not_wrap():
    assert compare(np.array([0], np.uint32), np.array([2**32 - 1], np.uint32), Criteria(atol=5))
    assert compare(np.array([2**32 - 1], np.uint32), np.array([-1]), Criteria())


def test_only_the_part_counts():
    actual = np.where(RAMP > 1.5, np.nan, RAMP)
    assert compare(actual, RAMP, Criteria(pcc=0.99), RAMP <= 1.5) is None
    assert compare(actual, RAMP, Criteria(pcc=0.99), RAMP <= 1.6)


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(-30, 30))
def test_bfloat8_rounding_is_near_and_final(seed, width, exponent):
    values = (np.random.default_rng(seed).standard_normal((3, width)) * 2.0**exponent).astype(np.float32)
    rounded = round_to_blocks(values, "bfloat8_b")
    assert np.array_equal(round_to_blocks(rounded, "bfloat8_b"), rounded)
    assert np.abs(rounded - values).max() <= np.abs(values).max() / 64
