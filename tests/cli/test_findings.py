"""A finding is printed once, whole, with its source and its cure."""

import pytest

from xbench.emu._core import CHECKS
from xbench.emu.cures import CURES
from xbench.emu.places import name_in_tt_metal
from xbench.emu.toolchain.tt_metal import PINNED
from xbench.findings import Findings, joined_notes, split_notes

WRITE = "noc_async_write(get_write_ptr(0), out.get_noc_addr(page), 64);"
CHANGE = "words[0] = 0;  // <b>\x1b[31m"


@pytest.fixture
def racing(user):
    user.edit("kernels/fill/fill.cpp", WRITE, f"{WRITE}\n    {CHANGE}")
    return user


def test_every_check_has_a_cure():
    assert set(CURES) == set(CHECKS)


def test_a_sweep_prints_one_bug_once_and_stores_it_in_each_row(racing, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    done = racing.xbench("+exp=fill", "-m", "value=1,2,3")
    printed = done.out + done.err
    assert done.statuses == ["fault"] * 3 and done.out.count("see [1]") == 3
    assert printed.count("[check: write_source]") == printed.count(WRITE) == printed.count("Fix: Call noc_async") == 1
    assert "\x1b" not in printed
    assert max(map(len, done.err[done.err.index("[1] fault: fill value=1:") :].splitlines()[:-1])) <= 80
    for row in done.rows:
        assert f"fill/fill.cpp:11 | {WRITE}" in row["message"] and f"fill/fill.cpp:12 | {CHANGE}" in row["message"]


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_a_comparison_gives_it_whole_below_its_table(racing, form):
    for round in "ab":
        racing.xbench("+exp=fill", "-m", "value=1,2", f"round={round}")
    out = racing.xbench("compare", "fill", "--format", form).out
    assert out.replace("\\", "").count("see [1]") == 2 and out.count(WRITE) == out.count("[check: write_source]") == 1
    assert "\x1b" not in out and ("```text" in out) == (form == "markdown")


def test_other_values_are_the_same_finding_but_another_line_is_not():
    findings, text = Findings(), "{} 'r' at r.cpp:{}: pops {}.\n    r.cpp:{} | pop();"
    cases = [("core (0, 0)", 5, "1 page"), ("2 cores (0, 1)-(1, 1)", 5, "2 pages"), ("core (0, 0)", 6, "1 page")]
    cells = [findings.cell("fault", text.format(who, line, what, line)) for who, line, what in cases]
    assert cells == ["see [1]", "like [1]", "see [2]"] and len(list(findings.take())) == 2


def test_a_note_of_several_lines_stays_one_note():
    assert split_notes(joined_notes(["a\nb\n    c", "d"])) == ["a\n  b\n    c", "d"]


def test_tt_metals_files_go_by_their_path_from_its_root(tmp_path):
    name = "tt_metal/hw/inc/api/dataflow/dataflow_api.h"
    copy = tmp_path / "snapshots/0a/kernels/../external" / PINNED.relative_to("/") / name
    assert name_in_tt_metal(PINNED / name) == name_in_tt_metal(copy) == name
    assert name_in_tt_metal(tmp_path / name) is None
