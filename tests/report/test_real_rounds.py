"""Rows as the runner and the emulator really write them."""

import shlex

import pytest

import xbench
from xbench.cli.main import main


@pytest.fixture
def store(user):
    """For the `report` fixture."""
    user.command = lambda *words: main(list(words))
    return user


@pytest.mark.browser
def test_an_edit_shows_as_a_slower_round_with_its_diff_its_profile_and_its_command(user, report):
    words = ("+exp=fill", "cols=2", "defs=[A,B]", "cbs.page.pages=2", "seed=3")
    user.xbench(*words)
    user.edit("kernels/fill/fill.cpp", "noc_async_write_barrier();", "noc_async_write_barrier(); riscv_wait(5000);")
    (row,) = user.xbench(*words, "prof=1", "note=wait").rows

    (point,) = xbench.compare("fill").itertuples()
    assert (point.verdict, point.bit_identical, point.total_us_b) == ("slower", True, row["total_us"])
    page = report()
    assert "riscv_wait" in page.inner_text(".diff .added") and page.inner_text(".bound") == row["xb_bound"]
    assert page.locator(".chip .link").count() and page.get_by_text("Timeline").count()
    (again,) = user.xbench(*shlex.split(page.inner_text(".all-points td code"))[1:]).rows
    assert [again[key] for key in ("point_id", "seed", "round")] == [row[key] for key in ("point_id", "seed", "round")]
