"""ttnn's own ops on the emulator: against numpy, against ttsim, and as the standard for the look-alike's."""

import json
import os
import pickle
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from tests import rig
from xbench.scripts.lookalike.namespace import OPS

pytestmark = pytest.mark.ttnn
STOCK = Path(__file__).with_name("stock")
# The rig's compiler cannot build vector code, so ttsim runs only these.
ON_TTSIM = """
    add matmul linear transpose tilize untilize embedding permute concat slice pad reshape upsample shard reshard clone
"""
# Each stands for a way that looks like a bug, and that the checks must tell from one.
SETTLED = "attention matmul_block_sharded_narrow matmul_1d_in1 conv2d conv3d rms_norm min"


def survey(user, *options, names="basics", version=rig.PINNED, status=0, **env):
    """Gives the run, and a digest of each op's result."""
    shutil.copytree(STOCK, user.folder, dirs_exist_ok=True)
    words = (
        "--xbench",
        *(f"--xbench-set={each}" for each in options),
        "--junitxml=survey.xml",
        "-o",
        "junit_family=xunit1",
    )
    done = rig.as_a_user(
        user, *words, "survey.py", program="pytest", version=version, env={"SURVEY_CASES": names, **env}
    )
    assert done.status == status, done.out + done.err
    cases = ElementTree.parse(user.folder / "survey.xml").iter("testcase")
    return done, {case.get("name")[8:-1]: case.find(".//property").get("value") for case in cases}


@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_the_survey_passes_with_a_timed_row_for_every_launch(user, chip, on_ttsim):
    done, digests = survey(user, f"device.chip={chip}", names="basics" if chip == "p150" else ON_TTSIM)
    assert len(digests) > 15 and {row["test"] for row in done.rows} == {f"test_op[{name}]" for name in digests}
    for row in done.rows:
        assert (row["status"], row["verified"], row["timing"]) == ("ok", ["script"], "model") and row["time_us"] > 0
        assert row["xb_name"].startswith(row["xb_op"]) and row["xb_ttnn"] == f"real {rig.PINNED}"
    assert any(row["xb_name"] == "ttnn.matmul 256x256 (3)" for row in done.rows)
    notes = re.findall(r"In tt-metal's own kernel(.*?\[check: \w+\])", done.err, re.DOTALL)
    assert len(notes) == len(set(notes))
    on_a_simulator = "device=sim", f"device.path={rig.TTSIMS[chip]}", "time=0"
    expected = on_ttsim(lambda: survey(user, *on_a_simulator, names=ON_TTSIM)[1], chip)
    assert {name: digests[name] for name in expected} == expected


def test_repeats_that_tapes_play_give_the_bits_of_a_first_launch(user):
    done, _ = survey(user, names="add matmul max_pool2d softmax", SURVEY_REPEATS="1", PYTEST_ADDOPTS="-s")
    played = {name: (int(some), int(whole)) for name, some, whole in re.findall(r"(\w+): (\d+) of (\d+) la", done.out)}
    assert played["add"] == played["matmul"] == (1, 1) and played["max_pool2d"][0] > 1
    assert played["softmax"] == (0, 1)  # it uses the vector unit


def test_ops_that_spread_over_the_banks_on_a_chip_that_lacks_one(user):
    done, digests = survey(user, "device.chip=p100", names="add embedding reshard")
    assert len(digests) == 3 and set(done.statuses) == {"ok"}


def test_edited_copies_of_kernels_with_unusual_but_safe_ways_pass_in_silence(user):
    done, digests = survey(user, "time=0", names=SETTLED, SURVEY_EDITED="1")
    assert len(digests) == len(SETTLED.split()) and set(done.statuses) == {"ok"}
    assert [row["xb_notes"] for row in done.rows if "[check: " in (row["xb_notes"] or "")] == []


def test_the_oldest_ttnns_ops_with_padded_buffers_and_32_bit_sums(user):
    done, digests = survey(user, names="max_pool2d layer_norm", version=rig.OLDEST)
    assert len(digests) == 2 and set(done.statuses) == {"ok"}


def test_the_look_alikes_ops_give_what_the_real_ones_do(user):
    """Building all the real ones takes two minutes, so that is left to XBENCH_EVERY_OP=1."""

    def results(which, step):
        done = rig.as_a_user(user, "script", STOCK / "every_op.py", f"run.ttnn={which}", "time=0", "--", which, step)
        return (
            pickle.loads((user.folder / which).read_bytes())
            if (user.folder / which).exists()
            else pytest.fail(done.err)
        )

    real, alike = results("real", os.environ.get("XBENCH_EVERY_OP", 4)), results("lookalike", 1)
    untried = {name for name in OPS if "." not in name} - {call.partition("(")[0] for call in alike}
    assert untried == {"rand", "empty", "empty_like"}
    assert {call: alike[call][0] for call in real} == {call: form for call, (form, _) in real.items()}
    assert [call for call in real if not np.allclose(alike[call][1], real[call][1], rtol=0.04, atol=0.03)] == []


def test_the_example_races_stock_ops_against_a_fused_kernel(user):
    shutil.copytree(rig.ROOT / "example", user.folder, dirs_exist_ok=True)
    done = rig.as_a_user(user, "script", "race.py", "prof=1")
    assert [(row["xb_region"], row["xb_op"]) for row in done.rows] == [
        ("stock", "ttnn.add"),
        ("stock", "ttnn.relu"),
        ("fused", None),
    ]
    assert all(row["xb_bound"] and (user.outputs / row["xb_timeline_file"]).exists() for row in done.rows)
    [total] = json.loads(user.xbench("compare", "race", "stock", "fused", "--by", "region", "--format", "json").out)
    assert (total["verdict"], total["bit_identical"]) == ("faster", True)


OP = """\
# @package _global_
side: stock
host: race.py
grid: [1, 1]
tensors:
  a: {shape: [64, 64], dtype: bfloat16, layout: tile, init: random}
  out: {shape: [64, 64], dtype: bfloat16, layout: tile}
kernels:
  stock: {op: =side}
checks:
  doubled: {actual: =out.data, expect: "=np.maximum(a.initial + a.initial, 0)"}
"""
HOST = """\
def stock(ttnn, a):
    return ttnn.relu(a + a)


def fused(ttnn, a, out):
    ttnn.add(a, a, activations=[ttnn.UnaryWithParam(ttnn.UnaryOpType.RELU)], output_tensor=out)
"""


def test_an_op_of_an_experiment_file_gets_the_time_of_all_its_launches(user):
    user.write("conf/exp/race.yaml", OP)
    user.write("kernels/race.py", HOST)
    done = rig.as_a_user(user, "+exp=race", "-m", "side=stock,fused", "prof=1")
    assert [(row["status"], row["timing"], row["xb_ttnn"]) for row in done.rows] == [
        ("ok", "model", f"real {rig.PINNED}")
    ] * 2
    [pair] = json.loads(user.xbench("compare", "race", "stock", "fused", "--by", "side", "--format", "json").out)
    assert (pair["verdict"], pair["bit_identical"]) == ("faster", True)
    assert [row["xb_dispatched_programs"] for row in done.rows] == [2, 1]
    assert pair["xb_modelled_with_dispatch_us_a"] - pair["xb_modelled_with_dispatch_us_b"] > 2
    [row] = rig.as_a_user(user, "+exp=race", "run.ttnn=lookalike").rows
    assert row.get("xb_modelled_with_dispatch_us") is None
    assert (row["status"], row.get("time_us"), row["xb_ttnn"]) == ("ok", None, "lookalike")
