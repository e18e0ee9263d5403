import pytest
from pytest import approx

from tests.emu.model.traffic import COSTS, Event, Run, multicast, read, write

LONG = 64 * 16384
LINK_TIME = 64 * 257 * COSTS["flit"]
BANK_TIME = LONG / COSTS["dram_bytes_per_cycle"]


@pytest.mark.parametrize(
    ("other", "links"),
    [
        (write((2, 2), (5, 2), LONG), 2),
        (write((2, 2), (5, 2), LONG, channel=2), 2),
        (read((5, 2), (2, 2), LONG), 2),
        (multicast((2, 2), (5, 2), (6, 2), LONG, linked=True), 2),
        (write((4, 3), (4, 2), LONG), 2),
        (write((1, 3), (4, 3), LONG), 1),
        (write((1, 2), (4, 2), LONG, noc=1), 1),
        (write((2, 11), (2, 5), LONG), 1),
    ],
    ids=["channel", "link", "read", "multicast", "receiver", "other row", "other noc", "crossing"],
)
def test_streams_slow_each_other_only_where_they_share_a_link(other, links):
    assert Run([write((1, 2), (4, 2), LONG), other]).end == approx(links * LINK_TIME, rel=0.04)


def test_a_small_write_queues_on_its_own_channel_and_slips_past_on_another():
    def delay(channel):
        small = write((2, 2), (5, 2), time=60, channel=channel)
        return Run([write((1, 2), (6, 2), 16384), small]).time(1) - Run([small]).time(0)

    assert delay(1) > 150
    assert delay(2) < 10


def test_a_small_answer_slips_past_a_long_one():
    small = read((5, 2), (2, 2), time=100)
    assert Run([read((6, 2), (1, 2), 16384), small]).time(1) - Run([small]).time(0) < 20


def test_the_last_to_join_a_link_gets_half_of_it():
    run = Run([write((x, 2), (6, 2), LONG) for x in (1, 2, 3, 4)])
    assert [run.time(tag) / LINK_TIME for tag in range(4)] == approx([4, 4, 3, 2], rel=0.05)


def test_a_call_waits_for_its_command_buffer():
    run = Run([write((1, 2), (2, 2), 16384)] * 4)
    assert run.time(0, Event.issued) < run.time(0, Event.source_read) <= run.time(1, Event.issued)
    assert run.time(3, Event.issued) > run.time(1, Event.source_read)


def test_a_posted_write_is_done_when_it_lands():
    run = Run([write((1, 2), (2, 2), posted=True), write((1, 3), (2, 3))])
    assert run.time(0) == run.time(0, Event.delivered) <= run.time(1, Event.delivered) < run.time(1)


@pytest.mark.parametrize("kind", [read, write])
def test_one_bank_serves_both_nocs(kind):
    def end(second_bank):
        return Run([kind((1, 2), (0, 0), LONG, bank=0), kind((2, 3), (0, 0), LONG, bank=second_bank, noc=1)]).end

    assert end(0) == approx(2 * BANK_TIME, rel=0.06)
    assert end(1) == approx(BANK_TIME, rel=0.06)


def test_a_linked_chain_reserves_its_path_once():
    def end(linked):
        return Run(
            [multicast((1, 2), (2, 2), (6, 2), 16384, linked=linked and left > 0) for left in range(8, -1, -1)]
        ).end

    single = Run([multicast((1, 2), (2, 2), (6, 2), 16384)]).end
    assert end(True) == approx(single + 8 * LINK_TIME / 64, rel=0.02)
    assert end(False) > 1.2 * end(True)


def test_acknowledgements_slow_a_multicast_whose_links_they_share():
    def end(sender):
        return Run([multicast(sender, (1, 2), (7, 8), LONG, linked=True)]).end

    # From below, all 49 come down the trunk. From the side, only a row's 7 share a link with the data.
    assert 0.7 < (end((7, 9)) - end((10, 8))) / (64 * (49 - 7) * COSTS["flit"]) < 1.05


def test_an_open_chain_blocks_other_multicasts_until_it_ends():
    chain = multicast((1, 2), (1, 3), (4, 3), linked=True)
    crossing = multicast((3, 5), (3, 3), (3, 4), time=500)
    apart = multicast((1, 7), (1, 8), (4, 8), time=500)
    stuck = Run([chain, crossing, apart])
    assert not stuck.reached(1)
    assert len(stuck.reached(2)) == 4
    closed = Run([chain, crossing, {**chain, "linked": False, "time": 9000}])
    assert closed.time(1, Event.delivered) > 9000
