"""The card in these tests is an emulator with other costs and other fused lines."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from pytest import approx

from xbench import api
from xbench.calibration.cases import cases_to_fit
from xbench.calibration.fit import find_fused, find_fused_bank
from xbench.calibration.replay import Replays
from xbench.emu.model.chip import CHIPS
from xbench.emu.model.file import model_text, read_model

pytestmark = pytest.mark.slow
OTHER_COSTS = {
    "noc_load": 13,
    "flit": 1.2,
    "l1_latency": 70,
    "reserve_hop": 21,
    "dram_read_latency": 220,
    "dram_write_latency": 90,
    "dram_bytes_per_cycle": 17,
    "start_hop": 20,
    "start_noc": 400,
    "start_copy": 2,
    "fetch": 1,
    "compute_fetch": 1.5,
}


def with_noise(cycles):
    return cycles * np.random.default_rng(0).normal(1, 0.01, len(cycles))


def timings_of(card, cases):
    timings = pd.DataFrame(cases)
    return timings.assign(cycles=with_noise(Replays(card, timings).cycles(card, timings)))


def test_the_command_recovers_a_noisy_card(user, monkeypatch):
    card = replace(CHIPS["n300"], fused=(2, 8), calibrated=OTHER_COSTS)
    user.write("card.yaml", model_text(card, {}))
    exact = api.run
    monkeypatch.setattr(
        api, "run", lambda *words, **values: exact(*words, **values).assign(cycles=lambda rows: with_noise(rows.cycles))
    )
    done = user.xbench("calibrate", "device=emu", "device.model=card.yaml")
    assert done.status == 0, done.err
    assert "Wormhole with 8x7 cores and 12 DRAM banks. Router rows fused off: 2, 8." in done.out

    found = read_model(user.folder / "model.yaml")
    assert {name: found.costs[name] for name in OTHER_COSTS} == approx(OTHER_COSTS, rel=0.08, abs=0.1)
    errors = yaml.safe_load((user.folder / "model.yaml").read_text())["fit"]
    for group, limit in (
        ("one issuer, held out", 0.02),
        ("many issuers, held out", 0.06),
        ("whole launches, held out", 0.06),
    ):
        assert errors["error_after"][group]["median"] < limit < errors["error_before"][group]["median"]


@pytest.mark.parametrize(("name", "fused"), [("p150", (1, 13)), ("n150", (9,)), ("n150", ())])
def test_fused_lines_are_found_before_any_cost_is_known(name, fused):
    usual = CHIPS[name]
    neighbours = [case for case in cases_to_fit(usual) if case["mechanism"] == "multicast" and case["bytes"] == 1024]
    timings = timings_of(replace(usual, fused=fused, calibrated=OTHER_COSTS), neighbours)
    assert find_fused(usual, Replays(usual, timings), timings).fused == fused


def test_a_missing_dram_bank_is_found():
    usual = CHIPS["p100"]
    busy = [c for c in cases_to_fit(usual) if c["memory"] != "l1" and c["issuer_w"] > 1 and c["bytes"] > 64]
    timings = timings_of(replace(usual, fused_bank=2), busy)
    assert find_fused_bank(usual, Replays(usual, timings), timings).fused_bank == 2
