"""Tile arithmetic runs beside the simulation. Nothing that a user sees may depend on how many threads do it."""

import pytest

MATMUL = "+exp=matmul m=256 k=512 n=256 max_cols=4 max_rows=2"


@pytest.mark.parametrize(
    "words",
    [
        MATMUL,
        f"{MATMUL} block_k=16 depth=1 fidelity=HiFi4 fp32_accumulation=true dtype=bfloat8_b device.chip=n150",
        "+exp=swiglu",  # whose vector code needs what the matrix unit has yet to do
    ],
)
def test_results_and_times_are_the_same_on_any_number_of_threads(user, words):
    rows = [row for threads in (1, 2, 7) for row in user.xbench(*words.split(), f"device.threads={threads}").rows]
    assert [(row["status"], bool(row["verified"])) for row in rows] == [("ok", True)] * 3
    assert len({(row["output_digest"], row["total_us"]) for row in rows}) == 1
