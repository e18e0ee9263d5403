"""Whole runs that hang a card, on a machine whose driver numbers its chips against the order of their addresses."""

import pytest

from tests.user import wait_until
from xbench.runner.supervision.locks import Lock

pytestmark = pytest.mark.slow
HANG, FINE, BUG = {"defs": ["HANG"]}, {"value": 1}, {"defs": ["BUG"]}


@pytest.fixture
def sweep(user):
    def run(cases, *overrides):
        user.derive("cases", sweep={"cases": cases})
        return user.xbench("+exp=cases", "-m", "device=ttnn", "time=0", *overrides)

    return run


def four_cards(machine):
    return [machine.add(bus, ordinal) for bus, ordinal in [(0x01, 3), (0x21, 0), (0x41, 1), (0xC1, 2)]]


def reset_chips(machine):
    return [reset["chips"] for reset in machine.resets()]


@pytest.mark.parametrize(
    ("visible", "version", "overrides"),
    [("1,2", "6.1.0", ["device.id=2"]), ("2,3", "6.1.0", ["device.reset=tt-smi -r {id}"]), ("2", "3.0.38", [])],
)
def test_a_reset_reaches_only_the_chip_that_hung(machine, environ, sweep, visible, version, overrides):
    addresses = four_cards(machine)
    machine.install_tt_smi(version, status=1)
    environ["TT_VISIBLE_DEVICES"] = visible
    assert sweep([HANG, FINE], *overrides).statuses == ["hang", "ok"]
    assert reset_chips(machine) == [[addresses[2]]]


def test_a_reset_that_exits_0_in_vain_is_capped(machine, sweep):
    address = machine.add(1, 0)
    machine.install_tt_smi(works=False)
    done = sweep([HANG, FINE], "device.max_resets=2")
    assert done.statuses == ["hang", "not_run"] and len(machine.resets()) == 2
    assert f"reset it with: TT_VISIBLE_DEVICES={address} tt-smi -r {address}" in done.err
    # The next run finds it hung, and leaves the reset to whoever knows why.
    again = sweep([FINE])
    assert again.status == 3 and f"tt-smi -r {address}" in again.err and len(machine.resets()) == 2


def test_cards_that_hang_together_are_reset_one_at_a_time(machine, sweep):
    four_cards(machine)
    assert sweep([HANG, HANG | FINE], "device.id=[0,1]").statuses == ["hang", "hang"]
    first, second = machine.resets()
    assert first["end"] <= second["start"]


def test_the_other_chip_of_a_p300_pauses_for_the_reset(machine, sweep):
    both = [machine.add(bus, bus, "p300a", serial="44") for bus in (0, 1)]
    slow = [{"value": value, "trouble": "slow"} for value in range(20)]
    done = sweep([HANG, *slow], "device.id=[0,1]")
    assert sorted(done.statuses) == ["hang", *["ok"] * len(slow)]
    [reset] = machine.resets()
    assert (reset["chips"], reset["in_use"]) == (both, [])


@pytest.mark.parametrize("why", ["not given", "has open"])
def test_a_p300_is_not_reset_under_whoever_has_its_other_chip(machine, environ, sweep, why):
    machine.add(0, 0, "p300a", serial="44")
    other = machine.add(1, 1, "p300a", serial="44", node=why == "has open")
    machine.write("proc/driver/tenstorrent/1/pids", 1)
    done = sweep([HANG, FINE])
    assert done.statuses == ["hang", "not_run"] and not machine.resets()
    assert other in done.rows[1]["message"] and why in done.rows[1]["message"]


def test_a_timeout_of_ttnns_own_is_a_hang(machine, sweep):
    machine.add(1, 0)
    assert sweep([{"defs": ["TIMEOUT"]}, FINE]).statuses == ["hang", "ok"] and len(machine.resets()) == 1


def test_a_fault_in_the_software_is_no_reason_to_reset(machine, sweep):
    machine.add(1, 0)
    done = sweep([BUG, FINE])
    assert done.statuses == ["crash", "not_run"] and not machine.resets()
    assert "a reset would not help" in done.rows[1]["message"]


def test_a_job_waits_only_for_its_own_card_though_each_calls_its_card_0(machine, user):
    theirs, ours = machine.add(1, 0, node=False), machine.add(2, 1)
    locks = {address: Lock(f"card-{address}") for address in (theirs, ours)}
    assert all(lock.try_to_take() for lock in locks.values())
    with user.start("+exp=fill", "device=ttnn", "time=0") as run:
        wait_until(lambda: f"Waiting for card {ours}" in run.stderr.readline() or run.poll() is not None)
        assert not user.rows()
        locks[ours].close()
        assert run.wait() == 0
    locks[theirs].close()
