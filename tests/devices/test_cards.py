"""Naming chips, on a machine whose driver numbers them against the order of their addresses."""

import pytest

from xbench import backends
from xbench.devices import cards
from xbench.devices.clock import ClockLog
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import chips
from xbench.errors import NoDevice


@pytest.fixture
def addresses(machine):
    return [machine.add(bus, ordinal) for bus, ordinal in [(0x01, 3), (0x21, 0), (0x41, 2), (0xC1, 1)]]


def chosen(**settings):
    resolved, _ = backends.resolve(DeviceSettings(kind="ttnn", **settings))
    return [backends.chip(one).address for one in backends.one_for_each_worker(resolved)]


def test_chips_are_numbered_by_address(addresses):
    assert chosen() == addresses[:1]
    assert chosen(id=[3, 1]) == [addresses[3], addresses[1]]
    with pytest.raises(NoDevice, match=r"cannot use chip 4\. device.id can be: 0 \(0000:01:00.0\), 1 "):
        chosen(id=4)


@pytest.mark.parametrize("listed", ["2,3", " 3, 2,", "0000:41:00.0,0000:C1:00.0", "41:00.0,3"])
def test_the_variable_takes_numbers_and_addresses(addresses, environ, listed):
    environ["TT_VISIBLE_DEVICES"] = listed
    assert chosen() == [addresses[2]]
    assert chosen(id=3) == [addresses[3]]
    with pytest.raises(NoDevice, match="does not list chip 0"):
        chosen(id=0)


@pytest.mark.parametrize(
    ("listed", "problem"), [("", "does not list any chip"), ("4", "'4', which is no chip"), ("all", "is no chip")]
)
def test_a_variable_that_leaves_no_chip_is_refused(addresses, environ, listed, problem):
    environ["TT_VISIBLE_DEVICES"] = listed
    with pytest.raises(NoDevice, match=problem):
        chosen()


def test_a_job_that_is_given_one_card_calls_it_0(machine):
    machine.add(0x01, 0, node=False)
    own = machine.add(0x21, 1)
    assert chosen(id=0) == [own]


def test_a_worker_keeps_its_chip_when_another_drops_off_the_bus(addresses, machine, environ):
    settings = DeviceSettings(kind="ttnn", id=2)
    chips.confine_to(backends.chip(settings))
    (machine.root / "dev/tenstorrent/3").unlink()
    assert chips.own_chip(settings).address == environ["TT_VISIBLE_DEVICES"] == addresses[2]


def test_the_clock_is_read_and_a_change_is_warned_of(machine):
    machine.add(1, 0)
    log = ClockLog(cards.all_chips()[0], usual_mhz=1000)
    assert [log.read(), log.read()] == [1350, 1350]
    assert (log.observations().counters, log.observations().notes) == ({"clock_mhz": 1350}, ())
    machine.set_clock(800)
    assert log.read() == 800
    assert "clock changed" in log.observations().notes[0]


def test_a_clock_that_cannot_be_read_is_not_stored(machine):
    machine.add(1, 0)
    machine.set_clock("")
    log = ClockLog(cards.all_chips()[0], usual_mhz=1000)
    assert log.read() == 1000
    assert not log.observations().counters and "taken to be at 1000 MHz" in log.observations().notes[0]
