import pytest

from tests.kernels.shipped import assert_verified, edit_copy, failure, run

pytestmark = pytest.mark.slow

SMALL = {"rows": 64, "cols": 128, "block": 4, "max_cores": 2}


@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_fusing_is_right_and_faster(tmp_path, chip):
    rows = run(tmp_path, "swiglu", f"device.chip={chip}", "fused=false,true", **SMALL)
    assert_verified(rows, "swiglu")
    apart, fused = rows.sort_values("fused").itertuples()
    assert apart.xb_vector_instructions and fused.xb_vector_instructions
    assert fused.time_us < apart.time_us


def test_a_worse_approximation_fails(tmp_path):
    edit_copy(tmp_path, "swiglu/swiglu.h", "0.23986403f", "0.2f")
    status, message = failure(run(tmp_path, "swiglu", **SMALL))
    assert status == "mismatch"
    assert "swiglu" in message
