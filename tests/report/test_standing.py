"""The overview hides no regression, whatever the later rounds leave out."""

import pytest

from benchmarks.synthetic_runs import EMULATOR
from tests.report.pages import HANG, TIMES, rows_of, traces

pytestmark = pytest.mark.browser

UNCHECKED = {"verified": [], "xb_options": '{"verify": false}'}


def rounds(store, *all_times, exp="demo", **columns):
    """Each is {n: time}. A time may come with its own columns, and None hangs."""
    for name, times in enumerate(all_times, 1):
        given = {n: time if isinstance(time, tuple) else (time, {} if time else HANG) for n, time in times.items()}
        store.run(str(name), *[({"n": n}, *own) for n, own in given.items()], exp=exp, **EMULATOR | columns)


def overview(page):
    return {row["Experiment"]: row for row in rows_of(page, ".overview")}


def test_a_slowdown_behind_a_partial_round_is_flagged_as_by_the_gate(store, report, capsys):
    rounds(store, {1: 100, 2: 100}, {1: 100}, {1: 100, 2: 149})
    assert store.command("compare", "demo", "--fail-on-regression") == 1
    assert "1 point slower than in round 1. The worst is n=2, 1.49x slower." in capsys.readouterr().err
    page = report()
    row = overview(page)["demo"]
    assert row["Gate"] == "fails" and row["Change"].startswith(f"1.49{TIMES} slower at n=2")
    assert "No change" not in row["Change"] and page.locator(".overview .flag").count() == 1
    page.click(".overview .flag a")
    assert page.inner_text(".comparison h2") == "Round 3 against round 1"
    assert page.inner_text(".chosen-point h2") == "Point n=2"


def test_a_trouble_stays_flagged_until_a_round_shows_otherwise(store, report):
    both, other = {1: 100, 2: 100}, {1: 100}
    changed = (100, UNCHECKED | {"output_digest": "d2"})
    for name, trouble in (("slow", 150), ("broken", None), ("unchecked", changed)):
        rounds(store, both, {1: 100, 2: trouble}, other, exp=name)
        rounds(store, both, {1: 100, 2: trouble}, other, both, exp=f"{name}, then mended")
    rounds(store, both, {1: 100, 2: (None, {"status": "mismatch"})}, {1: 100, 2: (100, UNCHECKED)}, exp="not retested")
    rounds(store, {1: 100, 2: None}, other, exp="never passed")
    page = report(address="#exp=slow")
    changes = {exp: row["Change"] for exp, row in overview(page).items()}
    assert list(changes)[:4] == ["broken", "not retested", "unchecked", "slow"]
    assert "Slower since round 2: 1 point still behind round 1. Round 3 does not show otherwise." in changes["slow"]
    assert all("Failing since round 2" in changes[exp] for exp in ("broken", "not retested"))
    assert "Changed unchecked in round 2" in changes["unchecked"]
    assert page.locator(".overview .flag").count() == 4
    assert traces(page, "Speed-up so far")[0]["y"] == pytest.approx([1, 1.5**-0.5, 1.5**-0.5])


def test_the_worst_comes_first_and_hides_no_other(store, report):
    first, second = dict.fromkeys((1, 2, 3), 100), {1: 105, 2: 105, 3: 100}
    third = second | {3: 500}
    rounds(store, first, second, exp="a little")
    rounds(store, first, second, third, exp="just now")
    rounds(store, first, second, third | {3: 600}, third | {3: 600}, exp="lately")
    page = report()
    assert list(overview(page)) == ["lately", "just now", "a little"]
    worst = [f"{ratio}{TIMES} slower" for ratio in ("6.00", "1.05", "5.00", "1.05", "1.05")]
    assert page.locator(".overview .flag b").all_inner_texts() == worst


def test_a_gain_whose_output_changed_unchecked_is_no_gain(store, report):
    changed = (89, UNCHECKED | {"output_digest": "d2"})
    rounds(store, {1: 100}, {1: changed})
    rounds(store, {1: 100, 2: 100}, {2: 100}, {1: changed, 2: 100}, exp="behind a partial round")
    rounds(store, {1: 100}, {1: (89, UNCHECKED)}, exp="same bits")
    page = report(address="#exp=demo")
    rows = overview(page)
    for exp in ("demo", "behind a partial round"):
        assert rows[exp]["Gate"] == "fails" and rows[exp]["Change"].startswith("Output changed unchecked")
        assert "1.12" not in rows[exp]["Change"] + rows[exp]["Trend"]
    assert page.locator(".overview .good").all_inner_texts() == [f"1.12{TIMES} faster"]
    assert not page.locator("#track :is(.lead, b).good").count() and "nothing checked it" in page.inner_text(".answers")


def test_a_point_that_gains_a_parameter_leaves_no_flag_behind_but_an_override_does(store, report):
    for exp, name in (("parameter", "depth"), ("override", "cbs.page.pages")):
        rounds(store, {1: 100}, {1: 150}, exp=exp)
        store.run("3", ({"n": 1, name: 2}, 100), exp=exp, **EMULATOR)
    rows = overview(report())
    assert "Slower since" in rows["override"]["Change"] and "Slower since" not in rows["parameter"]["Change"]
