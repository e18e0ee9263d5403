"""What `xbench.compare` says of each point."""

import json

import pandas as pd
import pytest

from benchmarks.synthetic_runs import EMULATOR

ONE = {"n": 1}


def failed(status="mismatch", message="3 values differ"):
    return {"status": status, "message": message}


def test_every_point_is_listed_with_its_fate(store):
    store.run(
        "1",
        *[({"n": n}, 100) for n in (0, 1, 2, 3, 4, 5)],
        *[({"n": n}, None, failed("hang")) for n in (6, 7)],
        ({"n": 8}, None, failed("skipped")),
    )
    store.run(
        "2",
        *[({"n": n}, time) for n, time in ((0, 50), (1, 200), (2, 100), (6, 10), (9, 10))],
        *[({"n": n}, None, failed()) for n in (3, 7, 10)],
        *[({"n": n}, None, failed("skipped", "too big")) for n in (4, 8)],
    )
    frame = store.compare().set_index("n").sort_index()
    assert frame.verdict.fillna("").tolist() == [
        *("faster", "slower", "same", "newly_failing", "gone", "gone", "fixed", "failing", "", "new", "newly_failing")
    ]
    assert frame.ratio.dropna().tolist() == pytest.approx([0.5, 2, 1])
    assert frame.ratio_low[0] < 0.5 < frame.ratio_high[0]
    assert frame.message[3] == "mismatch: 3 values differ" and pd.isna(frame.total_us_b[3])
    assert frame.attrs["geometric_mean"] == pytest.approx(1)


def test_the_ratio_is_of_total_time_so_a_baseline_hides_nothing(store):
    store.run("1", (ONE, 100, {"baseline_us": 10, "time_us": 90}))
    store.run("2", (ONE, 130, {"baseline_us": 50, "time_us": 80}))
    assert store.compare().verdict.tolist() == ["slower"]


def test_a_launch_period_is_no_time(store):
    store.run("1", (ONE, 100))
    store.run("2", (ONE, 8, {"time_us": None}))
    assert store.compare()[["message", "runs_b"]].values.tolist() == [["not timed in B", 0]]


def test_modelled_times_need_only_pass_the_floors(store):
    store.run("1", ({"n": 1}, 100), ({"n": 2}, 100), ({"n": 3}, 0.1), **EMULATOR)
    store.run("2", ({"n": 1}, 102.1), ({"n": 2}, 101.9), ({"n": 3}, 0.11), **EMULATOR)
    frame = store.compare()
    assert frame.verdict.tolist() == ["slower", "same", "same"] and (frame.ratio_low == frame.ratio_high).all()
    assert store.compare(min_change=0.01, min_change_us=0).verdict.tolist() == ["slower"] * 3


def test_repeated_runs_narrow_the_interval_but_repeats_within_a_run_do_not(store):
    store.run("1", *[(ONE, 100)] * 3)
    store.run("2", *[(ONE, 103)] * 3)
    assert store.compare()[["verdict", "runs_a"]].values.tolist() == [["unsure", 1]]
    assert store.compare(drift=0.002).verdict[0] == store.compare(confidence=0.8).verdict[0] == "slower"
    for _ in range(2):
        store.run("1", (ONE, 100))
        store.run("2", (ONE, 103))
    assert store.compare()[["verdict", "runs_a", "runs_b"]].values.tolist() == [["slower", 3, 3]]


def test_interleaved_runs_are_preferred_and_named(store):
    store.run("1", ({"n": 1}, 100), ({"n": 2}, 100))
    store.run("2", ({"n": 1}, 70), ({"n": 2}, 70))
    for name in "1212":
        store.run(name, (ONE, 80), run_id="interleaved")
    frame = store.compare()
    assert frame[["verdict", "runs_a"]].values.tolist() == [["same", 2], ["faster", 1]]
    assert "interleaved: only those runs are used for 1 point" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("attempts", "verdict"),
    [
        ([(None, failed("crash")), (100, {})], "same"),
        ([(None, failed("not_run")), (100, {})], "same"),
        ([(100, {}), (None, failed("not_run"))], "same"),
        ([(100, {}), (None, {})], "same"),
        ([(100, {}), (None, failed("hang"))], "newly_failing"),
        ([(None, failed()), (100, {"verified": []})], "newly_failing"),
        ([(None, failed("crash") | dict.fromkeys(["device", "dispatch", "arch", "device_grid"]))], "newly_failing"),
    ],
)
def test_the_latest_attempt_counts(store, attempts, verdict):
    store.run("1", (ONE, 100))
    for time, columns in attempts:
        store.run("2", (ONE, time, columns))
    assert store.compare("1", "2").verdict.tolist() == [verdict]


def options(**given):
    return {"xb_options": json.dumps({key.replace("__", "."): value for key, value in given.items()})}


@pytest.mark.parametrize(
    ("status", "failure", "later", "is_cleared"),
    [
        ("mismatch", options(), options(), True),
        ("mismatch", options(), options() | {"seed": 1}, False),
        ("mismatch", options(), options(time=False), False),
        ("mismatch", options(time=False), options(), True),
        ("mismatch", options(), options() | {"status": "skipped"}, False),
        ("mismatch", options(), options() | {"seed": 1, "xb_build": "other"}, False),
        ("fault", options(), options(verify=False) | {"verified": []}, False),
        ("fault", options(), options(device__unchecked=["alignment"]), False),
        ("fault", options(device__unchecked="alignment"), options(), True),
        ("mismatch", options(run__shake=8), options(run__shake=2), False),
        ("mismatch", options(run__shake_seed=3), options(run__shake_seed=4), False),
        ("hang", options(), options(timeout=900), True),
        # As the first release stored them.
        ("mismatch", {}, {"timing": "none"}, False),
        ("fault", EMULATOR | {"xb_settings": "a"}, EMULATOR | {"xb_settings": "b"}, False),
        ("fault", EMULATOR | {"xb_settings": "a"}, EMULATOR | {"xb_settings": "a"}, True),
        ("fault", EMULATOR, EMULATOR | options(), True),
    ],
)
def test_only_a_pass_that_checks_as_much_on_the_same_inputs_clears_a_failure(store, status, failure, later, is_cleared):
    store.run("1", (ONE, 100), **(EMULATOR if "device" in later else {}))
    store.run("2", (ONE, None, failed(status) | failure), (ONE, 100, later))
    assert store.compare().verdict.tolist() == ["same" if is_cleared else "newly_failing"]


@pytest.mark.parametrize(
    ("status", "failure", "later", "is_fixed"),
    [
        ("mismatch", options(run__shake=2), options(run__shake=8), True),
        ("mismatch", options(run__shake=8), options(), False),
        ("mismatch", options() | {"seed": 3}, options(), False),
        ("mismatch", options(), options() | {"verified": []}, False),
        ("fault", options(), options(device__unchecked="alignment"), False),
        ("hang", {}, {"verified": []}, True),
        ("compile_error", options() | {"seed": 3}, options(verify=False), True),
    ],
)
def test_a_later_round_fixes_a_failure_only_if_it_could_have_met_it(store, capsys, status, failure, later, is_fixed):
    store.run("1", ({"n": 0}, 100), (ONE, None, failed(status) | failure))
    store.run("2", ({"n": 0}, 100), (ONE, 100, later))
    point = store.compare().fillna({"verdict": ""}).iloc[1]
    assert point.verdict == ("fixed" if is_fixed else "") and f"A: {status}: 3 values differ" in point.message
    assert store.command("compare", "demo", "--fail-on-regression") == 0
    assert ("1 point that failed with other inputs" in capsys.readouterr().err) != is_fixed


def test_a_choice_of_seeds_is_no_change_in_the_code(store):
    times = {0: 100, 1: 400, 2: 900}
    for name, seeds in (("1", [0, 1]), ("2", [0, 0, 0, 1]), ("3", [1, 2])):
        for seed in seeds:
            store.run(name, (ONE, times[seed]), seed=seed, **EMULATOR)
    assert store.compare("1", "2")[["total_us_b", "verdict"]].values.tolist() == [[pytest.approx(200), "same"]]
    (point,) = store.compare("2", "3").itertuples()
    assert (point.total_us_a, point.verdict) == (400, "same") and "seeds that both ran" in point.message


@pytest.mark.parametrize(("seed", "verdicts"), [(0, ["same"]), (1, ["newly_failing", "same"])])
def test_a_script_that_ended_before_its_first_launch_is_cleared_like_any_point(store, seed, verdicts):
    store.run("1", ({"program": 0}, 100), xb_script="bench.py")
    store.run("2", ({}, None, failed("crash")), xb_script="bench.py")
    store.run("2", ({"program": 0}, 100), xb_script="bench.py", seed=seed)
    assert store.compare().verdict.tolist() == verdicts


@pytest.mark.parametrize(
    ("older", "device"),
    [({"xb_build": "old"}, {}), ({"xb_build": None}, {}), ({"xb_program": "old"}, {}), ({}, EMULATOR)],
)
def test_another_build_in_one_round_is_left_out_and_named(store, older, device):
    store.run("1", (ONE, 400, older), xb_build="new", **device)
    for name in "12":
        store.run(name, (ONE, 12), xb_build="new", **device)
    frame = store.compare()
    assert frame[["verdict", "total_us_a", "runs_a"]].values.tolist() == [["same", pytest.approx(12), 1]]
    assert "1 row not known to be of the same build" in frame.attrs["notes"][0]


def test_runs_whose_snapshot_reads_the_environment_are_not_repeats(store):
    for name, time in (("1", 400), ("1", 12), ("2", 12)):
        store.run(name, (ONE, time), files={"experiments/demo.yaml": b"defines: {SPIN: '${oc.env:SPIN}'}"})
    assert store.compare().verdict.tolist() == ["same"]


def test_a_point_that_passed_on_a_retry_says_so(store):
    store.run("1", (ONE, 100))
    store.run("2", (ONE, None, failed()), (ONE, 100))
    assert "in B, an earlier attempt ended as mismatch" in store.compare().message[0]


def test_outputs_are_compared_for_equal_seeds(store):
    other = {"output_digest": "d2"}
    store.run("1", *[({"n": n}, 100) for n in range(6)])
    store.run(
        "2",
        ({"n": 0}, 100, {"verified": []}),
        ({"n": 1}, 100, other),
        ({"n": 2}, 100, other | {"seed": 1}),
        *[({"n": 3}, 100), ({"n": 3}, 100, other | {"seed": 1})],
        *[({"n": 4}, 100), ({"n": 4}, 100, other)],
        ({"n": 5}, 100, {"output_digest": None}),
    )
    frame = store.compare()
    assert frame.bit_identical.astype(object).replace({pd.NA: None}).tolist() == [True, False, None, True, False, None]
    assert frame.verified_b.tolist() == [False] + [True] * 5
    assert "seeds differ" in frame.message[2] and "varies between runs of B" in frame.message[4]


def test_rounds_without_times_still_compare_their_outputs(store):
    for name in "12":
        store.run(name, (ONE, None), device="sim")
    (point,) = store.compare().itertuples()
    assert pd.isna(point.verdict) and point.bit_identical and point.message == "not timed"


def test_the_summary_names_each_rounds_best_points(store):
    store.run("1", ({"n": 1}, 10, {"gbps": 1.0}), ({"n": 2}, 20, {"gbps": 3.0}), ({"n": 3}, 30, {"gbps": None}))
    store.run("2", ({"n": 1}, 10, {"gbps": 1.0}), ({"n": 2}, 5, {"gbps": 12}))
    summary = store.compare().attrs["summary"]
    assert "Best of round 1: n=1 (total_us 10); n=2 (gbps 3)." in summary
    assert "Best of round 2: n=2 (total_us 5, gbps 12)." in summary
    assert "Geometric mean of B/A over 2 points: 0.500 (2.00x faster)." in summary


def test_a_parameter_named_like_a_result_keeps_both(store):
    for name in "12":
        store.run(name, ({"ratio": 4}, 100))
    assert store.compare()[["params.ratio", "ratio"]].values.tolist() == [[4, 1]]
