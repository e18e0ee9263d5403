from collections import defaultdict

from hypothesis import given
from hypothesis import strategies as st

from tests.emu.model.traffic import WHOLE_CHIP, Event, Op, Run, multicast, nocs, read, write
from xbench.emu import _core
from xbench.hardware.arch import BLACKHOLE

# Few places, so that transfers meet.
places = st.sampled_from([(1, 2), (2, 2), (16, 2), (2, 7), (12, 11)])
common = {
    "issuer": places,
    "peer": places,
    "noc": nocs,
    "time": st.integers(0, 300) | st.integers(0, 5000),
    "size": st.sampled_from([0, 4, 64, 2048, 2112, 16384, 40000]),
    "posted": st.booleans(),
}
to_core = st.fixed_dictionaries({**common, "op": st.sampled_from(list(Op)), "channel": st.sampled_from([0, 1, 1])})
to_bank = st.fixed_dictionaries({**common, "op": st.sampled_from([Op.read, Op.write]), "bank": st.integers(0, 1)})
to_many = st.fixed_dictionaries(
    {
        **common,
        "op": st.sampled_from([Op.write, Op.atomic]),
        "end": places,
        "loopback": st.booleans(),
        "channel": st.sampled_from([4, 4, 5]),
    }
)
traffic = st.lists(to_core | to_bank | to_many, min_size=1, max_size=40)


@given(traffic)
def test_every_transfer_is_issued_read_delivered_and_done_in_that_order(transfers):
    run = Run(transfers)
    times = [event[0] for event in run.events]
    assert times == sorted(times)
    for tag, transfer in enumerate(transfers):
        deliveries = len(set(run.reached(tag))) if "end" in transfer else 1
        kinds = [kind for _, kind, _ in run.by_tag[tag]]
        assert kinds == [Event.issued, Event.source_read, *[Event.delivered] * deliveries, Event.done]
        assert run.time(tag, Event.issued) > transfer["time"]


@given(traffic)
def test_one_source_destination_noc_and_channel_keep_their_order(transfers):
    issued, arrivals = [], defaultdict(list)
    for _, kind, tag, core in Run(transfers).events:
        transfer = transfers[tag]
        if kind == Event.issued:
            issued.append(tag)
        # A read has arrived at its far end when its source is read.
        elif kind == (Event.source_read if transfer["op"] == Op.read else Event.delivered):
            far_end = transfer.get("bank", core)
            arrivals[
                transfer["issuer"], far_end, transfer["noc"], transfer.get("channel"), transfer["op"] == Op.read
            ].append(tag)
    for tags in arrivals.values():
        assert tags == sorted(tags, key=issued.index)


@given(traffic, traffic)
def test_a_run_repeats_exactly_after_a_reset_in_mid_flight(abandoned, transfers):
    network = _core.Network(WHOLE_CHIP.to_core())
    for transfer in abandoned:
        network.issue(tag=0, **transfer)
    while network.advance(400):
        pass
    network.reset()
    again, fresh = Run(transfers, network=network), Run(transfers)
    assert (again.events, again.flits) == (fresh.events, fresh.flits)


@given(traffic, st.integers(50, 3000))
def test_how_far_the_caller_advances_at_once_changes_nothing(transfers, stride):
    whole = Run(transfers)
    network = _core.Network(WHOLE_CHIP.to_core())
    for tag, transfer in enumerate(transfers):
        network.issue(tag=tag, **transfer)
    events = []
    for limit in range(0, whole.end + stride, stride):
        while event := network.advance(limit):
            assert limit - stride < event[0] <= limit
            events.append(event)
    assert events == whole.events


def test_an_increment_overtakes_a_multicast_issued_before_it():
    increment = {"op": Op.atomic, "issuer": (1, 2), "peer": (2, 2), "time": 30}
    run = Run([multicast((1, 2), (2, 2), (2, 2), 16384), increment])
    assert run.time(1, Event.delivered) < run.time(0, Event.delivered)


def test_a_read_sees_the_write_ahead_of_it_on_its_channel():
    run = Run([write((1, 2), (5, 5), 16384), read((1, 2), (5, 5), time=30)])
    assert run.time(1, Event.source_read) > run.time(0, Event.delivered)


def test_full_rings_do_not_deadlock():
    grid = [(x, y) for x in BLACKHOLE.noc_x for y in BLACKHOLE.noc_y]
    transfers = [
        kind(core, grid[(number + shift) % len(grid)], 16384, noc=noc)
        for number, core in enumerate(grid)
        for shift in (-1, -11, 75)
        for kind in (read, write)
        for noc in (0, 1)
    ]
    assert sum(kind == Event.done for _, kind, _, _ in Run(transfers).events) == len(transfers)
