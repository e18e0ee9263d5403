"""A launch that keeps the emulator busy says how far it has got."""

import re

import pytest

pytestmark = pytest.mark.slow

FOREVER = "spin=4294967294"


def test_a_long_launch_shows_its_modelled_time_and_still_times_out(user):
    done = user.xbench("+exp=fill", FOREVER, "timeout=5")
    assert re.search(r"fill.*: a launch has run for \d s, and is at [1-9][\d,]* us of modelled time", done.err)
    assert done.statuses == ["hang"]


def test_a_short_one_says_nothing(user):
    assert "has run for" not in user.xbench("+exp=fill").err
