import struct
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.experiment.planning import planned, point
from xbench.errors import ExperimentError
from xbench.experiment.planning.launch import Launch
from xbench.experiment.schema.cores import GridCore

EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "both", "3"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*&|"), inner)
        | st.builds("sum({} + i for i in range(3))".format, inner)
        | st.builds("(lambda z: z + {})({})".format, inner, inner)
    ),
    max_leaves=8,
)


@given(EXPRESSIONS, st.integers(-99, 99), st.integers(-99, 99))
def test_a_formula_means_what_python_means(expression, a, b):
    scope = point({"a": a, "b": b}, let={"both": "=a * b"}).scope
    assert scope.evaluate(f"={expression}", "x") == eval(expression, {"a": a, "b": b, "both": a * b})


@given(st.integers(0, 10_000), st.integers(1, 120))
def test_shares_cover_the_items_once_with_the_remainder_first(items, cores):
    shares = [GridCore(0, 0, index, cores).share(items) for index in range(cores)]
    assert [n for share in shares for n in range(share.start, share.start + share.count)] == list(range(items))
    counts = [share.count for share in shares]
    assert counts == sorted(counts, reverse=True) and counts[0] - counts[-1] <= 1


@given(st.floats(width=32, allow_nan=False))
def test_bits(value):
    bits = point({"v": value}).scope.evaluate("=bits(v)", "x")
    assert struct.unpack("<f", bits.to_bytes(4, "little")) == (value,)


def test_a_let_entry_is_worked_out_once_a_point_or_once_a_core():
    calls = []
    host = SimpleNamespace(f=lambda *what: calls.append(what) or 1)
    let = {"once": "=host.f()", "each": "=host.f(core.index) + once", "unused": "=1 // 0"}
    planned(module=host, host="host.py", let=let, kernel={"runtime_args": ["=each", "=each + once"]})
    assert sorted(calls) == [(), (0,), (1,), (2,), (3,)]


def test_users_names_shadow_xbenchs_and_pythons():
    kernel = planned({"bits": 3, "min": 4, "cores": 5}, kernel={"common_args": "=[bits, min, cores]"}).program.kernels[
        0
    ]
    assert kernel.common_args == (3, 4, 5)


def test_an_assignment_does_not_leak():
    scope = point({"a": 1}).scope
    assert scope.evaluate("=(a := 5)", "x") == 5
    assert scope.evaluate("=a", "x") == 1


def test_coordinates_skip_the_columns_without_cores():
    scope = point().scope
    assert scope.evaluate("=[coord(6, 0), coord(7, 9), coord(cores[3]), rect(0, 0, 11, 9)]", "x") == [
        [7, 2],
        [10, 11],
        [2, 3],
        [1, 2, 14, 11],
    ]


def initial(name, repeat=0, seed=0, **tensors):
    dry = planned(
        seed=seed, tensors={key: {"shape": [4, 8], "dtype": "uint32"} | more for key, more in tensors.items()}
    )
    return Launch(dry.launch.plan, dry.launch.specs, dry.launch.placements, repeat).tensors[name].initial


@pytest.mark.parametrize("init", ["random", "=rng.integers(0, 2**32, (4, 8))"])
def test_random_inputs_follow_the_seed_the_repeat_and_the_name_only(init):
    random = {"init": init}
    first = initial("a", a=random)
    assert np.array_equal(first, initial("a", b=random, a=random))
    for other in (initial("a", seed=1, a=random), initial("a", repeat=1, a=random), initial("b", b=random)):
        assert not np.array_equal(first, other)


def test_one_tensor_from_another():
    assert np.array_equal(initial("b", b={"init": "=a.initial // 2"}, a={"init": 6}), np.full((4, 8), 3))


@pytest.mark.parametrize(
    ("init", "problem"),
    [("=-1", "no uint32"), ("=0.5", "no uint32"), ("=np.ones((8, 4))", "shape"), ("=a.initial", "itself")],
)
def test_an_init_that_would_lose_values_is_refused(init, problem):
    with pytest.raises(ExperimentError, match=problem):
        initial("a", a={"init": init})
