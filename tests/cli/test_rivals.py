"""`compare` on points whose parameters differ: best against best, and one baseline against a round."""

import pytest

import xbench


@pytest.fixture
def tuned(user):
    """Round 2 sweeps what round 1 did not, and also a smaller size. Gives the times by round, cols and spin."""
    rows = user.xbench("+exp=fill", "cols=2", "spin=2000").rows
    user.edit("kernels/fill/word.h", "return value;", "return value + 0;")
    rows += user.xbench("+exp=fill", "-m", "cols=1,2", "spin=2000,500,1000").rows
    return {(row["round"], row["cols"], row["spin"]): row["total_us"] for row in rows}


def test_best_against_best_stays_within_one_size(user, tuned):
    frame = xbench.compare("fill")
    (best,) = frame.attrs["best_against_best"]
    assert (best["b"]["cols"], best["b"]["spin"], best["verdict"]) == (2, 500, "faster")
    assert best["ratio"] == pytest.approx(tuned["2", 2, 500] / tuned["1", 2, 2000])
    assert frame.attrs["geometric_mean"] == pytest.approx(1)
    assert f"{1 / best['ratio']:.2f}x faster, from cols=2 spin=2000 in A to cols=2 spin=500 in B" in (
        user.xbench("compare", "fill").out
    )


@pytest.mark.parametrize(("rounds", "baseline"), [("12", "best"), ("12", "spin=2000"), ("22", "cols=2,spin=2000")])
def test_one_baseline_meets_every_point(user, tuned, rounds, baseline):
    frame = xbench.compare("fill", *rounds, baseline=baseline).set_index(["cols", "spin"])
    assert frame.ratio.to_dict() == pytest.approx({key[1:]: us / tuned["1", 2, 2000] for key, us in tuned.items()})
    assert frame.verdict[2].to_dict() == {2000: "same", 500: "faster", 1000: "faster"}
    assert frame.verdict[1].isna().all() and "shapes are not the baseline's" in frame.message[1, 500]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["2", "2", "--baseline", "cols=2"], "must be one point"),
        (["--baseline", "spin=3"], "no point with spin=3"),
        (["--baseline", "spin"], "NAME=VALUE"),
        (["--baseline", "best", "--by", "cols"], "does not go with --by"),
    ],
)
def test_a_baseline_that_is_not_one_point_is_explained(user, tuned, words, message):
    done = user.xbench("compare", "fill", *words)
    assert done.status == 2 and message in done.err
