"""`xbench export`, read by the real tt-perf-report and by `xbench import`; and a file beside a modelled round."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

import xbench
from tests import rig
from tests.profiler_csv.files import DURATION, imported, model, op, signpost

SCRIPT = """
import numpy as np, tracy, ttnn
device = ttnn.open_device(device_id=0)
x = ttnn.Tensor(np.ones((64, 64), np.float32), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT).to(device)
tracy.signpost("=layer")
for _ in range(3):
    ttnn.multiply(ttnn.add(x, x), x)
tracy.signpost("head")
ttnn.matmul(x, x)
"""


def perf_report(user):
    command = [Path(sys.executable).with_name("tt-perf-report"), "out.csv", "--ignore-signposts", "--csv", "report.csv"]
    subprocess.run([*command, "--no-stacked-report"], cwd=user.folder, check=True, capture_output=True)
    with (user.folder / "report.csv").open() as file:
        return [(line["OP Code"], float(line["Device Time"])) for line in csv.DictReader(file) if line["Cores"]]


def test_a_modelled_time_is_marked_and_never_comes_back_measured(user):
    rows = user.xbench("+exp=fill", "-m", "spin=100,900", "trouble=none,mismatch").rows
    assert "did not pass: 2 points" in user.xbench("export", "fill", "--file", "out.csv").err
    passed = [row for row in rows if row["status"] == "ok"]
    assert perf_report(user) == [(f"modelled:fill spin={row['spin']}", round(row["total_us"], 3)) for row in passed]
    text = (user.folder / "out.csv").read_text()
    for kept in (text, text.replace("modelled:", ""), text.replace("XBENCH", "OTHER")):
        back = imported(user, kept)
        assert [(row["timing"], row["device"]) for row in back.rows] == [("model", "emu")] * 2
        assert "modelled us" in back.out


def test_a_cards_file_comes_through_whole(user):
    first = imported(user, [line for line in model() if line["OP CODE"] != "Matmul"] + [op("Move", 7000)] * 2)
    user.xbench("export", "model", "--file", "out.csv")
    assert perf_report(user) == [("Tilize", 20), ("Softmax", 30), ("Move", 7), ("Move", 7)]
    again = imported(user, (user.folder / "out.csv").read_text())
    kept = ("timing", "xb_name", "xb_region", "xb_launches", "total_us", "xb_signature", "device_grid")
    assert [[row[name] for name in kept] for row in again.rows] == [[row[name] for name in kept] for row in first.rows]


def test_each_launch_keeps_its_own_time_or_its_lack_of_one(user):
    imported(user, [op("Move", ns) for ns in (7000, 9000, "")])
    user.xbench("export", "model", "--file", "out.csv")
    with (user.folder / "out.csv").open() as file:
        assert [line[DURATION] for line in csv.DictReader(file)] == ["7000", "9000", ""]


def test_a_file_of_the_users_is_not_written_over(user):
    imported(user, model())
    before = (user.folder / "ops.csv").read_bytes()
    done = user.xbench("export", "model", "--file", "ops.csv")
    assert done.status == 2 and "did not write it" in done.err and (user.folder / "ops.csv").read_bytes() == before


@pytest.mark.ttnn
@pytest.mark.slow
def test_a_file_gives_the_models_error_op_by_op(user):
    user.write("model.py", SCRIPT)
    done = rig.as_a_user(user, "script", "model.py")
    assert "Where the total goes, by op:" in done.out and "by region:" in done.out
    add, multiply, matmul = (row["total_us"] * 1000 for row in done.rows)
    user.xbench("export", "model", "--file", "out.csv")
    assert [name for name, _ in perf_report(user)].count("modelled:ttnn.add") == 3
    assert "'=layer" in (user.folder / "out.csv").read_text()

    binary = [op("BinaryNg", round(ns), attributes=f"{{'op': '{ns}'}}") for ns in (add / 1.1, multiply / 0.8)]
    imported(user, [signpost("=layer"), *binary * 3, signpost("head"), op("MatmulDeviceOperation", round(matmul / 2))])
    frame = xbench.compare("model", by="device")
    assert frame.ratio.tolist() == pytest.approx([1.1, 0.8, 2], rel=0.002) and frame.verdict.isna().all()
    for words in ([], ["--by", "device"]):
        out = user.xbench("compare", "model", *words).out
        assert "The model's error in ttnn.multiply: -20.0%" in out and "the model's error is +" in out
    assert user.xbench("compare", "model", "--fail-on-regression").status == 1
