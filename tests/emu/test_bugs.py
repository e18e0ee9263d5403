"""Whole programs with one bug each, written after public reports and documented rules. bugs/ is their workspace.

An experiment's first line says what is wrong, and `// BUG` marks the lines of which a finding must name one.
"""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

import xbench

WORKSPACE = Path(__file__).with_name("bugs")
LAGS = "lag=0,8000"  # a stall, which changes who comes first


class Found(NamedTuple):
    says: str  # a regex
    status: str = "fault"  # "ok" for a note
    has_line: bool = True


BUGS = {
    # ---- Among a compute kernel's threads ----
    #
    # ---- Inits ----
    "exp_modes_differ": Found("exp_tile needs exp_tile_init with approx = true, but the init that it got is"),
    "minus_one_overwritten": Found("SFPI takes LReg 11 for the constant -1, but it was set to 2"),
    "startup_after_init": Found("must come before any init.*follows tanh_tile_init", status="ok"),
    #
    # ---- A card's limits ----
    "compute_stack": Found(r"overflows its stack by .*'table' at compute_stack/compute.cpp:6"),
    "warning_is_error": Found(r"(?s)would not build on a card.*-Werror=sign-compare", status="ok"),
    "program_too_large": Found(r"Program size \(7\d{4}\) too large for kernel config buffer \(70656\)", "ok", False),
    #
    # ---- The NoC ----
    "multicast_past_program": Found(r"covers core \(3, 0\)\. The program is not on that core", "ok"),
}


def run(tmp_path, name, *overrides):
    return xbench.run(name, *overrides, workspace=WORKSPACE, outputs=tmp_path, device="emu")


def marked_lines(name):
    return {
        f"{name}/{source.name}:{number}"
        for source in (WORKSPACE / "kernels" / name).iterdir()
        for number, line in enumerate(source.read_text().splitlines(), start=1)
        if "// BUG" in line
    }


def assert_silent(rows):
    for row in rows.fillna({"xb_notes": ""}).itertuples():
        assert (row.status, row.xb_notes) == ("ok", ""), f"{row.xb_params}: {row.message}"
        assert "data" in row.verified


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_is_traced_to_its_line_and_its_fix_passes(name, tmp_path):
    found, rows = BUGS[name], run(tmp_path, name, "bug=false,true", LAGS)
    assert list(rows["bug"]) == [False, False, True, True]
    assert_silent(rows[:2])
    for row in rows[2:].itertuples():
        finding = row.xb_notes if found.status == "ok" else row.message
        assert row.status == found.status and re.search(found.says, finding, re.DOTALL), f"{row.status}: {finding}"
        assert not found.has_line or marked_lines(name) & set(re.findall(r"\w+/\w+\.cpp:\d+", finding)), finding


def test_correct_idioms_pass(tmp_path):
    rows = run(tmp_path, "correct_idioms", "-m", LAGS)
    assert len(rows) == 22
    assert_silent(rows)
