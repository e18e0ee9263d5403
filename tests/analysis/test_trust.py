"""What `compare` says of modelled gaps, and the benchmark that its rates come from."""

import csv
import io
import json
import math
from pathlib import Path

import pandas as pd
import pytest

from benchmarks import model_verdicts, rivals
from tests.stores import CLOSE, FAR, MODEL, RATE
from xbench.analysis.trust import Band, Trust, gap_between
from xbench.emu.model.verdicts import TRUST
from xbench.emu.model.version import MODEL_VERSION


def sweep(*times):
    return [({"n": n}, time) for n, time in enumerate(times)]


def test_the_curve_is_of_todays_model_and_as_the_benchmark_wrote_it():
    assert TRUST.model == MODEL_VERSION, "run benchmarks/model_verdicts.py --write"
    assert Path(model_verdicts.CURVE).read_text() == model_verdicts.source(TRUST.model, TRUST.bands)
    assert TRUST.doubts(CLOSE - 1) and not TRUST.doubts(FAR - 1)


def test_gaps_and_bands():
    trust = Trust("m", [Band(0.05, 0.6), Band(0.1, 0.9), Band(math.inf, 0.95)])
    assert [trust.doubts(gap) for gap in (0, 0.05, 0.099, 0.1, math.inf)] == [True, True, True, False, False]
    assert [gap_between(*two) for two in ((2, 3), (3, 2), (-2, -3), (0, 0))] == [0.5, 0.5, 0.5, 0]
    assert gap_between(0, 1) == gap_between(-1, 1) == math.inf and trust.limit == "under 10%"
    assert (trust.of("m+3fa8"), trust.of("m2"), trust.of(None)) == (trust, None, None)


def test_a_close_verdict_is_marked_in_every_format_and_still_fails_the_gate(store, capsys):
    store.run("1", *sweep(100, 1000 * CLOSE, 5000, 20000), **MODEL)
    store.run("2", *sweep(100 * CLOSE, 1000, 5000 * FAR, 20000), **MODEL)
    frame = store.compare()
    assert list(frame.verdict) == ["slower", "faster", "slower", "same"]
    assert list(frame.xb_trusted) == [False, False, True, pd.NA]
    assert frame.xb_model_right[0] == TRUST.band(CLOSE - 1).right < frame.xb_model_right[2]
    assert [RATE in message for message in frame.message] == [True, True, False, False]
    said = {}
    for form in ("table", "markdown", "json", "csv"):
        assert store.command("compare", "demo", "--format", form, "--fail-on-regression") == 1
        said[form], err = capsys.readouterr()
        assert "Too close to trust: 2 verdicts" in said[form] + err and "rerun demo 1 2 device=ttnn" in err
        assert "2 points slower. For 1 of them the modelled gap is too small to trust" in err
    assert all(said[form].count("slower?") == said[form].count("faster?") == 1 for form in ("table", "markdown"))
    assert [point["xb_trusted"] for point in json.loads(said["json"])] == [False, False, True, None]
    assert [point["xb_trusted"] for point in csv.DictReader(io.StringIO(said["csv"]))] == ["false", "false", "true", ""]


def test_ties_are_listed_for_each_quantity_with_the_command_that_settles_them(store):
    store.run("1", *sweep(100), **MODEL)
    rates = (1, 1, 9, 9 * CLOSE)
    times = sweep(100 * CLOSE, 100, 100, 100 * FAR)
    store.run("2", *[(*point, {"gbps": rate}) for point, rate in zip(times, rates, strict=True)], **MODEL)
    frame = store.compare()
    assert list(frame.xb_best_b) == ["total_us", "total_us", "total_us,gbps", "gbps"]
    assert f"Tied with the best total_us of round 2: n=2 (equal), n=0 (103, {RATE})." in frame.attrs["summary"]
    assert f"Tied with the best gbps of round 2: n=2 (9, {RATE})." in frame.attrs["summary"]
    notes = "\n".join(frame.attrs["notes"])
    assert "rerun demo 2 --top 3 device=ttnn" in notes and "rerun demo 2 --top 2 --metric gbps device=ttnn" in notes


def test_the_rates_are_kept_from_cards_other_versions_and_two_chips(store):
    for name, columns in {"card": {}, "old": MODEL | {"device_version": "model-1"}}.items():
        store.run(f"{name} 1", *sweep(100, 100), **columns)
        store.run(f"{name} 2", *sweep(100 * CLOSE, 100 * CLOSE), **columns)
    store.run("chips", *sweep(100), **MODEL)
    store.run("chips", *sweep(100 * CLOSE), **MODEL | {"xb_chip": "p100"})
    card, old = (store.compare(f"{name} 1", f"{name} 2", drift=0) for name in ("card", "old"))
    chips = store.compare(by="device.chip")
    for frame in (card, old, chips):
        assert set(frame.verdict) == {"slower"} and "trust" not in str(frame.attrs) + str(list(frame.message))
    assert "xb_trusted" not in card and old.xb_trusted.isna().all() and chips.xb_trusted.isna().all()
    assert "in this version is not known" in str(old.attrs) and "between two chips is not known" in str(chips.attrs)


def timings(kind, families, modelled, measured):
    two = ((100, 100), (modelled, measured))
    return [rivals.Timing(kind, "card", f"{modelled} {n}", "", *times, False) for n in families for times in two]


def pairs(*rows):
    return model_verdicts.pairs_of(pd.DataFrame([row for some in rows for row in some]))


def test_pairs_are_placed_by_the_modelled_gap_and_transfers_do_not_drown_programs():
    found = pairs(
        timings(rivals.TRANSFERS, range(200), 103, 200),
        timings(rivals.OPS, range(5), 104, 99.9),
        timings(rivals.OPS, range(20), 300, 100.1),
        timings(rivals.OPS, range(20), 100, 50),
    )
    assert len(found) == 225 and model_verdicts.curve(found) == [Band(0.5, 0.5), Band(math.inf, 0.99)]
    right, low, high = model_verdicts.rate(found[found.gap < 1])
    assert (right, low, high) == pytest.approx((0.5, 0.32, 0.68), abs=0.01)


def test_a_band_that_is_worse_than_the_one_before_joins_it():
    found = pairs(timings(rivals.OPS, range(3), 100.5, 101), timings(rivals.OPS, range(1), 101.5, 99))
    assert model_verdicts.curve(found) == [Band(math.inf, 0.75)]


def test_ops_are_rivals_only_if_they_do_the_same_work():
    def family(memory="DRAM", shape=(32, 32), **attributes):
        call = {"inputs": [{"shape": shape, "memory": memory}], "attributes": attributes}
        facts = dict.fromkeys(("op", "source", "card", "metal_version_or_date", "grid_cores", "cold", "kernel_ns"), 1)
        return rivals.of_op(facts | {"call": json.dumps(call)}, 1, False).family

    assert family() == family("L1", program_config="other")
    assert len({family(), family(shape=(64, 32)), family(user_fused_activation="relu")}) == 3
