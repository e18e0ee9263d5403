"""A launch's start, cold code, and DRAM's rows and turns: each cost moves the launches that it should, by as much."""

from dataclasses import replace

import pandas as pd
import pytest

from xbench.calibration.replay import Replays
from xbench.emu.host.stage import _cluster
from xbench.emu.model.chip import CHIPS

QUIET = {"tiles": 1, "cores": 1, "reads": False, "writes": False, "compute": "none"}


def gain(name, cost, more, **point):
    """The cycles that a launch of `stream` gains when a cost does."""
    chip, timings = CHIPS[name], pd.DataFrame([QUIET | point])
    replays = Replays(chip, timings, "stream")
    dearer = replace(chip, calibrated={cost: chip.costs[cost] + more})
    return (replays.cycles(dearer, timings) - replays.cycles(chip, timings))[0]


def test_a_core_starts_later_for_each_router_before_it():
    assert gain("n150", "start_hop", 10) == 0
    # From router (1, 1) to router (9, 10).
    assert gain("n150", "start_hop", 10, tiles=64, cores=64) == 170


def test_the_reader_starts_after_the_compute_threads_and_on_wormhole_after_its_copy():
    assert gain("n150", "start_noc", 1000) - gain("n150", "start_noc", 500) == 500
    long, short = (gain("n150", "start_copy", 1, nops=nops) for nops in (1000, 500))
    assert long - short == pytest.approx(500, abs=8)


@pytest.mark.parametrize(
    ("chip", "kernel", "cost", "expected"),
    [
        ("p150", "reader", "fetch", 1000),
        ("n150", "reader", "fetch", 0),
        ("n150", "writer", "fetch", 1000),
        ("n150", "compute", "compute_fetch", 1000),
    ],
)
def test_cold_code_is_dearer_unless_it_runs_from_a_ram_of_its_own(chip, kernel, cost, expected):
    assert expected <= gain(chip, cost, 1, nops=1000, nops_in=kernel) <= expected + 400


def test_a_loop_that_fits_its_cache_is_fetched_once():
    few, many = (gain("p150", "fetch", 4, tiles=tiles) for tiles in (16, 800))
    assert 0 < few == pytest.approx(many, abs=40)


@pytest.mark.parametrize(("cost", "stage"), [("dram_read_row", "reads"), ("dram_write_row", "writes")])
def test_rows_cost_many_cores_more_than_one_that_goes_through_a_tensor_in_order(cost, stage):
    alone, together = (gain("n150", cost, 100, tiles=1536, cores=cores, **{stage: True}) for cores in (1, 64))
    assert alone <= 400 and together > 5000


def test_a_turn_costs_only_where_reads_meet_writes():
    grid = {"tiles": 1536, "cores": 64, "writes": True}
    assert gain("n150", "dram_turn", 1, **grid) == 0 < 3000 < gain("n150", "dram_turn", 1, reads=True, **grid)


@pytest.mark.parametrize("name", ["p150", "p100", "n150"])
def test_ttnn_is_told_the_fused_lines_that_the_routes_go_round(name):
    chip = CHIPS[name]
    mask = _cluster(chip)["harvesting"][0]["harvest_mask"]
    told = tuple(line for bit, line in enumerate(chip.fusable[0]) if mask >> bit & 1)
    assert told and told == chip.fused[: len(told)]
