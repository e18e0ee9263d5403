"""Which rows are compared, and which never are."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.synthetic_runs import EMULATOR
from xbench import compare
from xbench.errors import UserError
from xbench.results.files import StoreWarning

ONE = {"n": 1}


def times(frame):
    return frame[["total_us_a", "total_us_b"]].round(6).values.tolist()


def test_the_default_is_the_last_two_rounds_on_one_device_in_order_of_creation(store):
    store.run("9", (ONE, 1))
    store.run("10", (ONE, 2))
    store.run("other experiment", (ONE, 7), exp="other")
    store.run("emulated", (ONE, 3), **EMULATOR)
    frame = store.compare()
    assert times(frame) == [[1, 2]] and "passed over" in frame.attrs["notes"][0]
    store.run("1.10", (ONE, 4))
    store.run("9", (ONE, 1))
    assert times(store.compare()) == [[2, 4]]
    assert times(store.compare(9)) == [[1, 4]]
    assert times(store.compare(b="10")) == [[1, 2]]
    assert times(store.compare("1.10", 9)) == [[4, 1]]


def test_a_round_in_which_nothing_worked_is_passed_over(store):
    store.run("my base", (ONE, 1))
    store.run("2", (ONE, None, {"status": "compile_error"}))
    store.run("3", (ONE, 1))
    frame = store.compare()
    assert frame.verdict[0] == "same" and frame.attrs["notes"] == ["Rounds in which no point is ok are passed over: 2."]
    assert store.compare("2", "3").verdict[0] == "fixed"


def test_rounds_that_ran_on_both_devices_compare_the_measured_times(store):
    for name, time in (("1", 10), ("2", 20)):
        store.run(name, (ONE, time))
        store.run(name, (ONE, time + 1), **EMULATOR)
    frame = store.compare()
    assert times(frame) == [[10, 20]] and "Left out of round 1: 1 row not from ttnn" in frame.attrs["notes"][0]
    assert times(store.compare(device="emu")) == [[11, 21]]
    with pytest.raises(UserError, match="no readable rows from device 'sim'"):
        store.compare(device="sim")


@pytest.mark.parametrize(
    ("a", "b", "difference", "forced"),
    [
        ({}, {"dispatch": "worker"}, r"dispatch \(eth against worker\)", "faster"),
        ({}, {"timing": "host"}, r"timing method \(trace against host\)", "faster"),
        ({}, {"device_grid": "11x10"}, r"device grid \(12x10 against 11x10\)", "faster"),
        ({}, EMULATOR, r"device \(ttnn against emu\)", None),
        (EMULATOR, EMULATOR | {"device_version": "2"}, r"emulator's model \(1 against 2\)", None),
    ],
)
def test_unlike_results_are_compared_only_by_force(store, a, b, difference, forced):
    store.run("1", (ONE, 100), **a)
    store.run("2", (ONE, 50), **b)
    with pytest.raises(UserError, match=difference):
        store.compare()
    frame = store.compare(force=True)
    assert frame.ratio[0] == pytest.approx(0.5) and frame.attrs["notes"][0].startswith("Compared although")
    assert frame.verdict[0] == forced if forced else pd.isna(frame.verdict[0]) and not frame.attrs["geometric_mean"]


def test_a_new_model_is_compared_once_both_rounds_have_run_on_it(store):
    store.run("1", (ONE, 100), **EMULATOR)
    store.run("2", (ONE, 50), **EMULATOR | {"device_version": "2"})
    store.run("1", (ONE, 50), **EMULATOR | {"device_version": "2"})
    assert store.compare().verdict.tolist() == ["same"]


def test_timing_methods_are_matched_point_by_point(store):
    store.run("1", ({"n": 1}, 100), ({"n": 2}, 100))
    store.run("2", ({"n": 1}, 100))
    store.run("2", ({"n": 1}, 50), ({"n": 2}, 50), timing="profiler")
    frame = store.compare()
    assert frame.verdict[0] == "same" and pd.isna(frame.ratio[1]) and "trace against profiler" in frame.message[1]


def test_another_card_or_ttnn_is_noted(store):
    store.run("1", (ONE, 100))
    store.run("2", (ONE, 100), device_id=1, device_version="0.82")
    notes = " ".join(store.compare().attrs["notes"])
    assert "0.81.1 against 0.82" in notes and "chip 0 of host against chip 1 of host" in notes


def test_a_changed_default_is_pointed_out_and_can_be_ignored(store):
    store.run("1", ({"n": 1, "reader": "v1"}, 100))
    store.run("2", ({"n": 1, "reader": "v2"}, 50))
    assert "--ignore reader" in store.compare().attrs["notes"][0]
    assert store.compare(ignore="reader")[["reader", "verdict"]].values.tolist() == [["v1 -> v2", "faster"]]
    with pytest.raises(UserError, match="Did you mean 'reader'"):
        store.compare(ignore="raeder")


def test_two_values_of_a_parameter(store):
    store.run("1", *[({"n": n, "reader": v}, n / speed) for n in (16, 32) for v, speed in (("v1", 1), ("v2", 2))])
    store.run("2", ({"n": 16, "reader": "v2"}, 1))
    assert times(store.compare(by="reader")) == [[16, 8], [32, 16]]
    assert times(store.compare("v2", "v1", by="reader", round=1)) == [[8, 16], [16, 32]]
    assert times(store.compare("0x10", 32, by="n")) == [[16, 32], [8, 16]]
    for args, options, message in [
        (["v1", "v3"], {"by": "reader", "round": "1"}, "2 values of 'reader': v1, v2"),
        ([], {"by": "raeder"}, "Did you mean 'reader'"),
        (["v1"], {"by": "reader"}, "two values"),
        (["v1", "v1"], {"by": "reader"}, "Both values"),
        ([], {"round": "1"}, "goes with --by"),
    ]:
        with pytest.raises(UserError, match=message):
            store.compare(*args, **options)


def test_chips_are_never_pooled_and_can_be_set_side_by_side(store):
    n150 = {"xb_chip": "n150", "arch": "wormhole_b0", "device_grid": "8x8"}
    for name, speed in (("1", 1), ("2", 2)):
        store.run(name, (ONE, 100 / speed), (ONE, 300 / speed, n150), **EMULATOR)
    store.run("3", (ONE, 25), **EMULATOR)
    store.run("4", (ONE, 75), **EMULATOR | n150)
    assert times(store.compare()) == [[150, 75]] and times(store.compare(chip="p150")) == [[50, 25]]
    assert store.compare(by="device.chip")[["ratio", "verdict"]].values.tolist() == [[3, "slower"]]
    assert times(store.compare("n150", "p150", by="device.chip", round="1")) == [[300, 100]]
    with pytest.raises(UserError, match=r"chip \(p150 against n150\).* device=emu device.chip=n150"):
        store.compare("3", "4")


def test_sizes_that_follow_the_chip_are_shown_side_by_side_without_a_verdict(user):
    user.edit("conf/exp/fill.yaml", "cols: 1", "cols: =device.cols")
    assert user.xbench("+exp=fill", "-m", "device.chip=p150,n150").status == 0
    assert "compare fill n150 p150 --by device.chip" in user.xbench("compare", "fill").err
    (point,) = compare("fill", "p150", "n150", by="device.chip").itertuples()
    assert point.cols == "12 -> 8" and point.ratio and pd.isna(point.verdict) and "--ignore cols" in point.message
    assert compare("fill", by="device.chip", ignore="cols").verdict.notna().all()


def test_a_round_on_a_card_and_the_emulator_gives_the_models_error(store):
    store.run("0", (ONE, 100))
    store.run("1", ({"n": 1}, 110), ({"n": 2}, 160), ({"n": 3}, 303), **EMULATOR)
    store.run("1", *[({"n": n}, 100 * n) for n in (1, 2, 3)])
    assert "xbench compare demo --by device --round 1" in store.compare().attrs["notes"][-1]
    for frame in (store.compare(by="device"), store.compare("emu", "ttnn", by="device")):
        assert "error over 3 points: 10.0% at the median, and -20.0% at worst" in "".join(frame.attrs["summary"])
        assert frame.verdict.isna().all() and frame.attrs["geometric_mean"] is None


def test_a_kernel_meets_a_stock_op_only_when_one_method_timed_both(store):
    store.run("1", ({"impl": "op"}, 100), ({"impl": "kernel"}, 50))
    store.run("2", ({"impl": "op"}, None), ({"impl": "kernel"}, 50), **EMULATOR | {"timing": "model"})
    store.run("3", ({"impl": "op"}, 100), ({"impl": "kernel"}, 50, {"timing": "stamps"}))
    assert store.compare(by="impl", round="1").verdict[0] == "faster"
    assert store.compare(by="impl", round="2").message[0] == "not timed in A"
    with pytest.raises(UserError, match=r"timing method \(trace against stamps\)"):
        store.compare(by="impl")


def test_what_is_missing_is_named(store):
    with pytest.raises(UserError, match="out puts holds no results"):
        store.compare()
    assert not store.outputs.exists()
    store.run("base", (ONE, 1), exp="demo2")
    with pytest.raises(UserError, match=r"no results of 'demo'\. Did you mean 'demo2'"):
        store.compare()
    store.run("base", (ONE, 1))
    with pytest.raises(UserError, match="only one round, 'base'"):
        store.compare()
    with pytest.raises(UserError, match=r"no round 'bsae'\. Did you mean 'base'"):
        store.compare("base", "bsae")


def test_a_damaged_file_or_ledger_hides_nothing_else(store):
    paths = [store.run(name, (ONE, time))[0] for name, time in (("b", 1), ("a", 2), ("c", 3))]
    paths[2].write_bytes(b"PAR1")
    (store.outputs / "rounds.json").write_text("<<<<<<< HEAD")
    with pytest.warns(StoreWarning) as caught:
        assert times(store.compare()) == [[1, 2]]
    assert paths[2].name in str(caught[0].message) and "rounds.json" in str(caught[1].message)


def test_a_file_that_another_tool_wrote_again_is_read_or_named(store):
    paths = [store.run(name, (ONE, time))[0] for name, time in (("1", 100), ("2", 50), ("2", 1))]
    table = pq.read_table(paths[1])
    wider = table["samples_us"].cast(pa.large_list(pa.float32()))
    pq.write_table(table.set_column(table.column_names.index("samples_us"), "samples_us", wider), paths[1])
    pq.write_table(pq.read_table(paths[2]).drop_columns("total_us"), paths[2])
    with pytest.warns(StoreWarning, match=paths[2].name):
        assert store.compare()[["verdict", "ratio"]].values.tolist() == [["faster", 0.5]]
