"""One of tt-metal's vector functions for each way of writing them. benchmarks/vector_functions.py runs them all."""

import functools

import pytest

from tests import rig
from tests.emu.vector.bench import API, bench_for, carrier, excess, includes
from tests.emu.vector.wheel import CASES

pytestmark = pytest.mark.slow
# By chip and dtype. Between them they use SFPI, raw instructions, tables, the replay buffer and SFPLOADMACRO.
CHOSEN = {
    (
        "p150",
        "bfloat16",
    ): "exp exp_fast exp_unclamped recip gelu_fast where mac binary_max sum_of_rows cumsum polygamma",
    ("p150", "float32"): "exp recip float32_to_int32 max_of_columns",
    ("p150", "int32"): "mul_int gcd int32_to_float32",
    ("n150", "bfloat16"): "exp exp_fast recip sigmoid_fast mac binary_max sum_of_columns",
}
PRELUDE = (
    API
    + includes("binary_max_min cumsum gcd mul_int_sfpu")
    + includes("exp gelu mac polygamma recip typecast where", "api/compute/eltwise_unary/")
)


@pytest.fixture(scope="module")
def benches(emulators, tmp_path_factory):
    @functools.cache
    def bench(chip, carried):
        names = [text.split() for (each, dtype), text in CHOSEN.items() if (each, carrier(dtype)) == (chip, carried)]
        cases = {name: CASES[name] for group in names for name in group}
        return bench_for(emulators(chip), tmp_path_factory.mktemp(chip), carried, cases, PRELUDE, chip)

    return bench


@pytest.mark.parametrize(
    ("chip", "dtype", "name"), [(*key, name) for key, names in CHOSEN.items() for name in names.split()]
)
def test_function(benches, chip, dtype, name):
    bench = benches(chip, carrier(dtype))
    assert excess(bench, name, CASES[name], dtype) <= 1
    assert bench.counters["vector_instructions"] > 0


@pytest.mark.ttnn
@pytest.mark.parametrize(
    ("version", "chip", "names"),
    [
        (rig.OLDEST, "p150", "div_int32_floor"),
        (rig.OLDEST, "n150", "div_int32_floor sum_of_rows"),
        (rig.BETWEEN, "p150", "exp2"),
    ],
)
def test_functions_that_use_an_older_sfpi(emulators, tmp_path, version, chip, names):
    cases = {name: CASES[name] for name in names.split()}
    device = emulators(chip, rig.older_packages(version))
    bench = bench_for(device, tmp_path, "uint32", cases, API + includes("div_int32_floor"), chip)
    assert all(excess(bench, name, case, case.dtypes[-1]) <= 1 for name, case in cases.items())


def test_a_case_fails_with_another_function(benches):
    assert excess(benches("p150", "bfloat16"), "exp_fast", CASES["exp"], "bfloat16") > 1
