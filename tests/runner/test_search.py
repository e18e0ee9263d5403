import shlex

import pytest


@pytest.fixture(autouse=True)
def _bowl(user):
    user.derive(
        "bowl",
        require={"value is not a multiple of 5": "=value % 5"},
        metrics={"miss": {"value": "=abs(value - 7001) + abs(spin - 3000) + scale", "better": "lower"}},
    )


def test_a_search_of_a_huge_space_closes_in_and_prints_a_command_that_runs_the_winner(user):
    done = user.xbench("+exp=bowl", "search=miss", "value=range(10000)", "spin=range(10000)", "search.trials=80")
    assert len({row["point_id"] for row in done.rows}) == len(done.rows) == 80
    assert set(done.statuses) == {"ok", "skipped"} and done.status == 0
    misses = [row["miss"] for row in done.rows if row["status"] == "ok"]
    assert sorted(misses[-20:])[10] < sorted(misses[:9])[4] / 2
    (again,) = user.xbench(*shlex.split(done.out.splitlines()[-1])[1:]).rows
    assert again["miss"] == min(misses)


def test_a_small_space_is_tried_once_through_despite_failures(user):
    done = user.xbench("+exp=bowl", "search=rate", "trouble=crash,mismatch,none", "spin=900,0,300", "device.workers=2")
    assert sorted(done.statuses) == ["crash"] * 3 + ["mismatch"] * 3 + ["ok"] * 3
    assert {"trouble=none", "spin=0"} <= set(done.out.splitlines()[-1].split()) and "(modelled)" in done.out


def test_an_interval_and_resuming(user):
    words = ("+exp=bowl", "search=miss", "scale=interval(1,2)", "resume=1")
    assert len({row["scale"] for row in user.xbench(*words, "search.trials=3").rows}) == 3
    assert len(user.xbench(*words, "search.trials=5").rows) == 2


def test_a_search_with_no_result_says_so(user):
    done = user.xbench("+exp=bowl", "search=time_us", "value=5,10")
    assert done.status == 1 and "No trial" in done.err
