"""Shaking, with every check off, is the judge of the detector."""

import os
from functools import partial

import pytest

from tests.emu.races.protocols import Player, correct, with_a_slip
from tests.emu.snippets import open_emulator
from xbench.errors import Fault, Hang

PROTOCOLS = int(os.environ.get("XBENCH_PROTOCOLS", 100))
SHAKES = 12


@pytest.fixture(scope="module")
def checked():
    return Player(open_emulator())


@pytest.fixture(scope="module")
def unchecked():
    return Player(open_emulator(unchecked="all"))


def a_shake_breaks(player, steps):
    try:
        observed, usual = player.result(partial(player.device.launch, player.program(steps)))
        return any(player.result(partial(observed.variations.shake, seed))[1] != usual for seed in range(SHAKES))
    except Hang:
        return True


def is_flagged(player, steps):
    try:
        player.result(partial(player.device.launch, player.program(steps)))
    except (Fault, Hang):
        return True
    return False


def test_correct_protocols_pass_and_survive_shaking(checked, unchecked):
    assert [seed for seed in range(PROTOCOLS) if is_flagged(checked, correct(seed))] == []
    assert [seed for seed in range(PROTOCOLS // 4) if a_shake_breaks(unchecked, correct(seed))] == []


def test_correct_protocols_pass_in_other_orders_too(checked):
    for seed in range(PROTOCOLS // 2):
        observed, usual = checked.result(partial(checked.device.launch, checked.program(correct(seed))))
        assert checked.result(partial(observed.variations.shake, seed))[1] == usual


def test_whatever_a_shake_breaks_is_flagged_unshaken(checked, unchecked):
    broken = [seed for seed in range(PROTOCOLS) if a_shake_breaks(unchecked, with_a_slip(seed))]
    assert len(broken) > PROTOCOLS / 10
    assert [seed for seed in broken if not is_flagged(checked, with_a_slip(seed))] == []
