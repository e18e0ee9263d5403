"""Rows as the runner and the emulator really write them."""

import shlex

import pytest

import xbench
from tests.report.pages import TIMES, rows_of
from tests.scripts.conftest import bench, run  # noqa: F401
from xbench.analysis.text import number
from xbench.cli.main import main

pytestmark = pytest.mark.browser


@pytest.fixture
def store(user):
    """For the `report` fixture."""
    user.command = lambda *words: main(list(words))
    return user


def test_an_edit_shows_as_a_slower_round_with_its_diff_its_profile_and_its_command(user, report):
    words = ("+exp=fill", "cols=2", "defs=[A,B]", "cbs.page.pages=2", "seed=3")
    user.xbench(*words)
    user.edit("kernels/fill/fill.cpp", "noc_async_write_barrier();", "noc_async_write_barrier(); riscv_wait(5000);")
    (row,) = user.xbench(*words, "prof=1", "note=wait").rows

    (point,) = xbench.compare("fill").itertuples()
    assert (point.verdict, point.bit_identical, point.total_us_b) == ("slower", True, row["total_us"])
    page = report()
    assert "riscv_wait" in page.inner_text(".diff .added") and page.inner_text(".bound") == row["xb_bound"]
    assert page.locator(".chip .link").count() and page.get_by_text("Save the timeline").count()
    (again,) = user.xbench(*shlex.split(page.inner_text(".all-points td code"))[1:]).rows
    assert [again[key] for key in ("point_id", "seed", "round")] == [row[key] for key in ("point_id", "seed", "round")]


STAGES = """
import tracy
tracy.signpost("first")
bump(x, source=KERNEL.replace("// the wild write", "riscv_wait({wait});"))
tracy.signpost("second")
for step in {steps}:
    assert bump(zeros(device), step) == step
"""


def test_a_script_that_gains_stages_is_judged_by_its_total(user, run, report):  # noqa: F811
    run(STAGES.format(wait=2000, steps=(2, 3)))
    run(STAGES.format(wait=0, steps=(1, 2, 3, 4, 5, 6, 7)))
    frame = xbench.compare("bench")
    before, after = number(frame.xb_total_us_a[0]), number(frame.xb_total_us_b[0])
    assert frame.attrs["geometric_mean"] < 0.9 and frame.xb_total_ratio[0] > 1.1
    page = report()
    assert page.locator(".answers .lead").nth(1).inner_text() == f"{frame.xb_total_ratio[0]:.2f}{TIMES} slower"
    assert f"from {before} to {after} modelled" in page.inner_text(".answers")
    assert [row["Total (modelled µs)"] for row in rows_of(page, ".history")] == [after, before]
    assert f"{1 / frame.xb_total_ratio[0]:.2f}{TIMES} the speed" in page.inner_text(".overview")
    totals = [(row["region"], row["Verdict"]) for row in rows_of(page, ".comparison .totals")]
    assert totals == [("(whole)", "slower"), ("first", "faster"), ("second", "slower")]
    programs = [(row["region"], row["program"], row["Verdict"]) for row in rows_of(page, ".comparison .pairs")]
    assert programs == list(zip(frame.xb_region, frame.xb_name, frame.verdict, strict=True))
    (regions,) = xbench.compare("bench", by="region").itertuples()
    assert [row["Ratio"] for row in rows_of(page, ".beside")] == [f"{regions.ratio:.3f}"]


def test_a_script_that_read_other_data_gets_no_verdict_as_in_compare(user, run, report):  # noqa: F811
    for step in "12":
        user.write("step.txt", step)
        run("assert bump(x, int(open('step.txt').read()))")
    (point,) = xbench.compare("bench").itertuples()
    page = report()
    (row,) = rows_of(page, ".comparison .pairs")
    assert "step.txt" in point.message and (row["Message"], row["Ratio"]) == (point.message, f"{point.ratio:.3f}")
    assert "Not compared" in page.inner_text(".answers") and "fails" in page.inner_text(".overview")
