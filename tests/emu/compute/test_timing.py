"""Modelled times against a Blackhole's, as tt-metal's examples, tt-sim and tt-lang's cost table report them."""

import json

import pytest

from tests.emu.compute import timed
from tests.emu.compute.programs import backed_cb, program, tiles
from xbench.devices.base import TimingRequest
from xbench.hardware.program import Compute

pytestmark = pytest.mark.slow

CLOCK_GHZ = 1.35


@pytest.mark.parametrize(("fidelity", "cycles"), [("LoFi", 34.8), ("HiFi2", 51.5), ("HiFi4", 83.5)])
def test_one_matmul_after_another(emu, fidelity, cycles):
    assert timed.matmul_tiles(fidelity).cycles_each(emu) == pytest.approx(cycles, rel=0.08)


@pytest.mark.parametrize(("unpack_to_dest", "cycles"), [(False, 42), (True, 121)])
def test_one_copy_after_another(emu, unpack_to_dest, cycles):
    assert timed.copies(unpack_to_dest).cycles_each(emu) == pytest.approx(cycles, rel=0.08)


# The program, and the nanoseconds that the card takes for each repeat. Each group is in the card's order.
CONTESTS = {
    "sub-blocks": [(timed.subblocks(16, 1, 8), 7118), (timed.subblocks(16, 1, 1), 10412)],
    "sums": [(timed.reduction(along, 4, 4), ns) for along, ns in [("row", 846), ("col", 1326), ("scalar", 1749)]],
    "running sums": [
        (timed.running_sum(at, 64), ns) for at, ns in [("dest_acc", 922), ("pack_l1_acc", 1857), ("rmw", 9774)]
    ],
    "phases": [(timed.five_phases(8, 4, 4, rows), ns) for rows, ns in [(8, 9018), (1, 18601)]],
    "handshakes": [(timed.tilize(1, 2, False), 99), (timed.tilize(1, 2, True), 154)],
}


@pytest.mark.parametrize("contest", CONTESTS)
def test_whole_programs_take_the_cards_time_and_finish_in_its_order(emu, contest):
    programs, card = zip(*CONTESTS[contest], strict=True)
    modelled = [(program.cycles(emu, 3) - program.cycles(emu, 2)) / CLOCK_GHZ for program in programs]
    assert modelled == pytest.approx(card, rel=0.12)
    assert modelled == sorted(modelled)


def test_fusing_three_vector_steps_wins_as_on_the_card(emu):
    assert timed.chain(fused=True).cycles_each(emu) < timed.chain(fused=False).cycles_each(emu)


def test_vector_work_cannot_hide_a_tile_that_is_unpacked_straight_to_its_register(emu):
    through_srca, straight = (timed.copy_and_exp(way).cycles_each(emu) for way in (False, True))
    assert 40 < straight - through_srca < 121  # the card's time for such a copy alone


def test_a_short_kernel_takes_its_start_too(emu):
    assert timed.tilize(1, 2, False).cycles(emu, 1) / CLOCK_GHZ == pytest.approx(382, rel=0.1)


def test_zones_and_the_clock_show_each_threads_time(emu, tmp_path):
    source = tmp_path / "zone.cpp"
    source.write_text("""#include "api/compute/matmul.h"
    void kernel_main() {
        compute_kernel_hw_startup(0, 0, 0);
        matmul_init(0, 0);
        tile_regs_acquire();
        const uint32_t start = get_timestamp_32b();
        {
            DeviceZoneScopedN("products");
            for (int i = 0; i < 256; ++i) matmul_tiles(0, 0, 0, 0, 0);
        }
        MATH(ASSERT(get_timestamp_32b() - start > 20000));
    }""")
    emu.allocate([spec := tiles("a", 1, "bfloat16")])
    emu.time(program(source, Compute("HiFi4"), [backed_cb(0, spec)]), None, TimingRequest(1, 1, True, tmp_path / "t"))
    (timeline,) = tmp_path.glob("t*timeline*.json")
    events = json.loads(timeline.read_text())["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    unpack, math, pack = (
        event["dur"] * 1000 * CLOCK_GHZ
        for thread in ("unpack", "math", "pack")
        for event in events
        if event["name"] == "products" and f"({thread})" in tracks[event["tid"]]
    )
    assert (unpack, math) == pytest.approx((21370, 21211), rel=0.03)
    assert pack < math / 10
