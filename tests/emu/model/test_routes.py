import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.emu.model.traffic import Event, Run, cores, multicast, nocs, read, write
from xbench.emu.model.chip import CHIPS
from xbench.hardware.arch import BLACKHOLE

HOP_CYCLES = 9  # in tt-isa-documentation


def ring(start, end, size, noc):
    """The places from start to end, both included, in the NoC's direction."""
    step = -1 if noc else 1
    return [(start + step * n) % size for n in range((end - start) * step % size + 1)]


def hops(run):
    return {link for link in run.flits if link[3] in "xy"}


@given(cores, cores, nocs)
def test_noc_0_goes_along_x_first_and_noc_1_along_y(source, target, noc):
    row, column = (target[1], source[0]) if noc else (source[1], target[0])
    expected = {(noc, x, row, "x") for x in ring(source[0], target[0], BLACKHOLE.width, noc)[:-1]}
    expected |= {(noc, column, y, "y") for y in ring(source[1], target[1], BLACKHOLE.height, noc)[:-1]}
    assert hops(Run([write(source, target, noc=noc, posted=True)])) == expected


@given(cores, cores, nocs, st.sampled_from([read, write]))
def test_a_round_trip_goes_right_round_each_ring_that_it_enters(source, target, noc, kind):
    rings = BLACKHOLE.width * (source[0] != target[0]) + BLACKHOLE.height * (source[1] != target[1])
    own_l1 = Run([kind(source, source, noc=noc)])
    assert not hops(own_l1)
    assert Run([kind(source, target, noc=noc)]).end - own_l1.end == rings * HOP_CYCLES


def test_fused_columns_still_cost_hops():
    run = Run([write((6, 2), (7, 2), posted=True)], CHIPS["p150"])
    assert hops(run) == {(0, x, 2, "x") for x in range(6, 11)}


def test_wormhole_s_coordinates_are_translated_past_its_dram_ethernet_and_fused_rows():
    # tt-isa-documentation's example, with rows 7 and 10 fused off: (21, 22) is router (4, 5), and (22, 23) is (6, 8).
    run = Run([write((21, 22), (22, 23), posted=True)], CHIPS["n300"])
    assert hops(run) == {(0, 4, 5, "x"), (0, 5, 5, "x"), (0, 6, 5, "y"), (0, 6, 6, "y"), (0, 6, 7, "y")}


@pytest.mark.parametrize(("noc", "corners"), [(0, ((18, 18), (25, 24))), (1, ((25, 24), (18, 18)))])
def test_a_multicast_reaches_all_of_a_wormhole(noc, corners):
    run = Run([multicast((20, 20), *corners, noc=noc, loopback=True)], CHIPS["n300"])
    assert sorted(run.reached(0)) == [(x, y) for x in range(18, 26) for y in range(18, 25)]


@pytest.mark.parametrize("noc", [0, 1])
@pytest.mark.parametrize("bank", range(8))
def test_a_bank_has_a_router_on_each_noc(bank, noc):
    run = Run([read((3, 3), (0, 0), 640, bank=bank, noc=noc)])
    assert run.flits[(noc, *BLACKHOLE.bank_routers[bank][noc], "i")] == 11


@given(cores, cores, cores, nocs, st.booleans())
def test_a_multicast_reaches_its_rectangle_once_even_if_it_wraps(sender, start, end, noc, loopback):
    expected = [
        (x, y)
        for x in ring(start[0], end[0], BLACKHOLE.width, noc)
        for y in ring(start[1], end[1], BLACKHOLE.height, noc)
        if x in BLACKHOLE.noc_x and y in BLACKHOLE.noc_y and (loopback or (x, y) != sender)
    ]
    run = Run([multicast(sender, start, end, noc=noc, loopback=loopback, posted=True)])
    assert sorted(run.reached(0)) == sorted(expected)
    assert set(run.flits.values()) == {2}
    assert run.by_tag[0][-1][1] == Event.done


def test_each_receiver_acknowledges_each_packet():
    run = Run([multicast((1, 2), (2, 3), (11, 4), 3 * 16384)], CHIPS["p150"])
    assert len(run.reached(0)) == 16
    assert run.flits[0, 1, 2, "o"] == 3 * 16
