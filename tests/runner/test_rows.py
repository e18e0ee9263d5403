"""A run from the command line to its stored rows."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import xbench
from xbench.devices.cards import find_cards
from xbench.results.columns import COLUMNS

EXAMPLE = Path(__file__).parents[2] / "example"


def test_the_example_runs_as_written(user):
    shutil.copytree(EXAMPLE, user.folder, dirs_exist_ok=True)
    done = user.xbench("+exp=copy", "-m", "device=emu" if find_cards() else "device=auto")
    assert (done.status, [row["depth"] for row in done.rows]) == (0, [1, 2, 4])
    assert "modelled" in done.out and "GB/s" in done.out
    (stored,) = (user.outputs / "results").rglob("*.parquet")
    frame = pd.read_parquet(stored)
    assert set(COLUMNS) <= set(frame)
    assert list(frame.verified[0]) == ["reversed"]
    assert (frame.timing == "model").all() and frame.output_digest.nunique() == 1 and frame.point_id.nunique() == 3
    assert frame.gbps.tolist() == pytest.approx((240 * 2048 / frame.time_us / 1e3).tolist())


def test_a_profile_names_a_timeline_that_opens_from_the_current_folder(user):
    done = user.xbench("+exp=fill", "prof=1", "outputs=my results")
    assert json.loads(Path(done.out.partition("Timeline: ")[2].splitlines()[0]).read_text())["traceEvents"]


def test_every_kind_of_failure_is_a_row_with_no_time_and_the_sweep_goes_on(user):
    cases = [
        {"trouble": "mismatch"},
        {"trouble": "skip"},
        {"cols": 13},
        {"defs": ["word"]},
        {"stuck": True},
        {"trouble": "crash"},
        {"value": 8},
    ]
    user.derive("cases", sweep={"cases": cases})
    done = user.xbench("+exp=cases", "-m")
    assert done.statuses == ["mismatch", "skipped", "invalid", "compile_error", "hang", "crash", "ok"]
    assert done.status == 1
    for row in done.rows[:-1]:
        assert (row["total_us"], row["time_us"], row["rate"], row["timing"]) == (None, None, None, "none")
        assert row["message"] and not row["verified"] and not row["samples_us"]
    assert "16 of 16 values differ; first at [0, 0]: got 7, expected 8" in done.err
    assert done.rows[1]["message"] == "not today"
    assert "Segmentation fault" in done.rows[5]["message"] and "last words" in done.rows[5]["message"]


def test_a_kernel_that_writes_nothing_fails_straight_after_a_good_point(user):
    user.edit(
        "kernels/fill/fill.cpp", "    noc_async_write(", "    if (get_arg_val<uint32_t>(2) == 0) noc_async_write("
    )
    done = user.xbench("+exp=fill", "-m", "spin=0,1")
    assert done.statuses == ["ok", "mismatch"] and "never written" in done.err


def test_the_baseline_is_subtracted_and_a_time_within_it_gives_no_rate(user):
    user.derive("net", baseline={"spin": 0, "value": 99})
    done = user.xbench("+exp=net", "-m", "spin=0,1000")
    idle, busy = done.rows
    assert done.statuses == ["ok", "ok"]
    assert (idle["time_us"], idle["rate"]) == (0, None) and "within the noise" in done.err
    assert busy["time_us"] == busy["total_us"] - busy["baseline_us"] > 0 and busy["baseline_us"] == idle["total_us"]


def test_verify_and_time_can_be_switched_off(user):
    done = user.xbench("+exp=fill", "-m", "verify=0,1", "time=0,1")
    assert [(row["verified"], row["timing"]) for row in done.rows] == [
        ([], "none"),
        ([], "model"),
        (["filled"], "none"),
        (["filled"], "model"),
    ]
    assert done.out.count("ok (unverified)") == 2
    assert len({row["point_id"] for row in done.rows}) == 1


def test_other_keys_are_columns_and_make_other_points(user):
    done = user.xbench("+exp=fill", "-m", "cbs.page.pages=1,2", "device.chip=p150,p100")
    assert [(row["cbs.page.pages"], row["device.chip"], row["device_grid"]) for row in done.rows] == [
        (1, "p150", "12x10"),
        (2, "p150", "12x10"),
        (1, "p100", "11x10"),
        (2, "p100", "11x10"),
    ]
    assert len({row["point_id"] for row in done.rows}) == 2


def test_a_default_from_the_device_is_stored_resolved(user):
    user.derive("wide", cols="=device.cols")
    default, typed = (user.xbench("+exp=wide", *words).rows[0] for words in ([], ["cols=12"]))
    assert default["cols"] == 12 and default["point_id"] == typed["point_id"]


def test_metrics_may_use_each_other_and_counters(user):
    metrics = {
        "double": {"value": "=2 * rate"},
        "never": {"value": 1, "when": "=cols > 1"},
        "follows_never": {"value": "=never + 1"},
        "written": {"value": "=counters.dram_write_bytes"},
        "total": {"value": "=out.data.sum()"},
    }
    user.derive("more", metrics=metrics)
    (row,) = user.xbench("+exp=more").rows
    assert [row[name] for name in metrics] == [2 * row["rate"], None, None, 64, 7 * 16]


def test_the_python_api(user, tmp_path):
    first = xbench.run("fill", "value=1,2", cols=2, device="emu", note="a, b", outputs=tmp_path, workspace=user.folder)
    assert first[["value", "cols", "status", "note"]].values.tolist() == [[1, 2, "ok", "a, b"], [2, 2, "ok", "a, b"]]
    user.derive("fill2", extra="x", sweep={"value": [3, 4]})
    assert len(xbench.run("fill2", device="emu", outputs=tmp_path)) == 1
    assert len(xbench.run("+exp=fill2", "-m", device="emu", outputs=tmp_path)) == 2
    assert xbench.load(tmp_path).extra.notna().sum() == 3
    with pytest.raises(Exception, match="Did you mean 'value'"):
        xbench.run("fill", valeu=1)


def test_users_text_cannot_style_the_terminal(user):
    user.derive("odd", require={"[bold]\x1b[31m never": False})
    done = user.xbench("+exp=odd", "trouble='[red]x'")
    assert "[red]x" in done.out and "[bold]" in done.out and "\x1b" not in done.out + done.err
