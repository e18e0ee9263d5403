"""benchmarks/ops, on rows that are made up."""

import csv
import json
import subprocess
import sys

import pytest

from benchmarks.ops import results, rows
from benchmarks.ops.__main__ import main
from benchmarks.ops.attributes import Core, Rectangle, Struct, parsed
from benchmarks.ops.holdout import is_held_out
from benchmarks.ops.results import Launched, Result
from benchmarks.ops.work import estimated_seconds, shrunk
from tests import rig

FITTED, HELD_OUT = "ttnn.abs", "ttnn.tanh"


def tensor(*shape, memory="DRAM_INTERLEAVED"):
    return {"shape": list(shape), "dtype": "BFLOAT16", "layout": "TILE", "memory": memory}


def direct(op, ns, **fields):
    call = {"inputs": [tensor(1, 1, 32, 32) | {"values": "range"}], "python": f"{op}(x0)"}
    return {"op": op, "call": json.dumps(call), "kernel_ns": ns, **fields}


def table(path, *given):
    usual = {"source": "made-up", "arch": "wormhole", "card": "n150", "metal_version_or_date": "", "family": "unary"}
    usual |= {"cores": "", "measure": "DEVICE KERNEL DURATION", "grid_cores": 64, "tiles": 1, "cold": "yes"}
    full = [usual | {f"{name}_ns": "" for name in rows.PROCESSORS} | row for row in given]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, full[0])
        writer.writeheader()
        writer.writerows(full)
    return path


def test_a_third_of_ops_are_held_out_with_all_their_forms():
    def held_out(name):
        return is_held_out("any", f"ttnn.{name}", "unary", {"python": ""})

    names = [f"op{number}" for number in range(600)]
    assert all(held_out(name) == held_out(f"{name}_") == held_out(f"{name}_bw") for name in names)
    assert 170 < sum(map(held_out, names)) < 230


def test_a_matmuls_configs_are_held_out_together_and_its_shapes_apart():
    def held_out(width, block):
        call = {"inputs": [tensor(1, 1, 32, 64), tensor(1, 1, 64, width)], "attributes": {"in0_block_w": block}}
        return is_held_out("a model", "ttnn.linear", "matmul", call)

    sides = [[held_out(32 * tiles, block) for tiles in range(1, 20)] for block in (1, 2)]
    assert sides[0] == sides[1] and set(sides[0]) == {False, True}


def test_only_the_final_report_shows_a_held_out_time(tmp_path, capsys):
    path = table(tmp_path / "ops.csv", direct(FITTED, 1000), direct(HELD_OUT, 7777, brisc_ns=7777))
    read = rows.read(path)
    assert [row.is_held_out for row in read] == [False, True] and "7777" not in repr(read)
    for row in read:
        Result(row.key, "", [Launched(ns, ns, {}, 1, [], [], 0, "") for ns in (400, 500)]).save(tmp_path)

    main(["summary", str(path), str(tmp_path), "--rows", "--rivals", str(rivals := tmp_path / "rivals.csv")])
    shown = capsys.readouterr().out + rivals.read_text()
    assert "| fitted | made-up | n150 | 1 tile | 1 | 10.0% | 10.0% | -10.0% |" in shown
    assert "7777" not in shown and "88.4" not in shown
    main(["summary", str(path), str(tmp_path), "--final-report"])
    assert "| held out | made-up | n150 | 1 tile | 1 | 88.4% | 88.4% | -88.4% |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("TransposeOpDim::HC", "HC"),
        ("1e-05", 1e-5),
        ("SmallVector([0; 3; 1])", [0, 3, 1]),
        ("{[0-0 - 12-9]; [(x=1;y=2) - (x=3;y=4)]}", [Rectangle((0, 0), (12, 9)), Rectangle((1, 2), (3, 4))]),
        ("C(grid=13-10;a=std::nullopt;b={})", Struct("C", {"grid": Core(13, 10), "a": None, "b": []})),
        ("{U<float; int>(base=V<float>(op=T::EXP;param={0; 1.5}))}", [Struct("V", {"op": "EXP", "param": [0, 1.5]})]),
        ("a=HiFi2;b=false", Struct("", {"a": "HiFi2", "b": False})),
    ],
)
def test_attributes_are_read_as_the_profiler_prints_them(text, value):
    assert parsed(text) == value


def test_a_huge_call_shrinks_in_its_outer_dimensions_only():
    call = {"inputs": [tensor(1, 512, 512, 256), tensor(1, 1, 256, 256)], "outputs": [tensor(1, 512, 512, 256)]}
    small = shrunk("Matmul", call, 1)
    (a, b), (out,) = ([each["shape"] for each in small[side]] for side in ("inputs", "outputs"))
    assert 0.4 < estimated_seconds("Matmul", small) <= 1
    assert a == out and a[2:] == [512, 256] and b == [1, 1, 256, 256]


@pytest.mark.ttnn
def test_a_replay_without_ttnn_takes_the_recorded_time_and_heeds_costs(tmp_path):
    def clone(tiles, **facts):
        shape = 1, 1, 32, 32 * tiles
        call = {"inputs": [tensor(*shape)], "outputs": [tensor(*shape, memory="L1_INTERLEAVED")], **facts}
        return {"op": "CloneOperation", "call": json.dumps(call), "kernel_ns": 1000, "cores": 2}

    unknown = clone(1) | {"op": "NoSuchOperation"}
    given = direct(FITTED, 1000), clone(2), clone(3, kernels=["other.cpp"]), unknown
    path, recorded = table(tmp_path / "ops.csv", *given), tmp_path / "recorded"
    keys = [row.key for row in rows.read(path)]

    def after(verb, *words, out):
        # It pickles, and other tests make this process forget the checkout's modules.
        words = [verb, path, recorded, *words, *(["--out", out] if verb == "replay" else [])]
        subprocess.run([sys.executable, "-m", "benchmarks.ops", *words], cwd=rig.ROOT, check=True)
        return [results.load(out, key) for key in keys]

    def times(found):
        return [(each.ns, each.spans_ns) for result in found[:2] for each in result.launches]

    first = eltwise, same, other, refused = after("record", "--python", str(rig.PYTHON), out=recorded)
    assert eltwise.is_comparable and list(eltwise.launches[0].spans_ns) == list(rows.PROCESSORS)
    assert same.is_comparable and same.launches[0].cores == 2
    assert "other.cpp" in other.differences[0] and other.differences[1] == "3 cores, for the card's 2"
    assert refused.status == "refused" and "no translation" in refused.message

    assert times(after("replay", out=tmp_path / "same")) == times(first)
    slower = after("replay", "--cost", "dram_read_latency=2000", out=tmp_path / "slower")
    assert [new > old + 1500 for (new, _), (old, _) in zip(times(slower), times(first), strict=True)] == [True, True]
