import pytest

from tests import rig
from tests.kernels.shipped import assert_verified, edit_copy, failure, run

pytestmark = pytest.mark.slow

# Blocks that pass both edges of the output, on a grid of 3x2.
RAGGED = {"m": 96, "k": 128, "n": 160, "block_k": 2, "max_cols": 3, "max_rows": 2}


@pytest.mark.parametrize("chip", ["p150", "n300"])
def test_the_default_size_fits(tmp_path, chip):
    assert_verified(run(tmp_path, "matmul", f"device.chip={chip}"), "product")


def test_each_operand_is_read_from_dram_once(tmp_path):
    metric = "metrics: {read: {value: =counters.dram_read_bytes}}"
    (tmp_path / "conf/exp").mkdir(parents=True)
    (tmp_path / "conf/exp/counted.yaml").write_text(f"defaults: [matmul, _self_]\n{metric}")
    rows = run(tmp_path, "counted")
    assert rows.read.tolist() == [2 * (256 * 256 + 256 * 512)]


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"dtype": "bfloat8_b", "fidelity": "LoFi", "sub_m": 1, "depth": 1},
        {"dtype": "bfloat4_b", "fidelity": "HiFi4", "fp32_accumulation": True, "max_cols": 1, "block_k": 4},
    ],
    ids=["bfloat16", "bfloat8_b", "bfloat4_b in one column and one step"],
)
def test_blocks_that_pass_the_edges(tmp_path, values):
    assert_verified(run(tmp_path, "matmul", **RAGGED | values), "product")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("compute.cpp", "if (step == 1)", "if (step == 2)"), ("reader.cpp", "+ k + column", "+ column")],
    ids=["a lost step", "a stale step"],
)
def test_a_broken_copy_fails(tmp_path, name, old, new):
    edit_copy(tmp_path, f"matmul/{name}", old, new)
    status, message = failure(run(tmp_path, "matmul", **RAGGED))
    assert status == "mismatch"
    assert "product" in message


def test_real_ttnn_gives_the_same_bits(tmp_path, on_ttsim):
    def on_real_ttnn():
        rows = rig.run("+exp=matmul", *(f"{key}={value}" for key, value in RAGGED.items()), outputs=tmp_path / "ttnn")
        return [(row["status"], row["output_digest"]) for row in rows]

    assert on_ttsim(on_real_ttnn) == [["ok", *run(tmp_path, "matmul", **RAGGED).output_digest]]
