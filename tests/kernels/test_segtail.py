import pytest

from tests.kernels.shipped import assert_verified, edit_copy, failure, run

pytestmark = pytest.mark.slow

# Cores of three, two and two rows.
SMALL = {"height": 7, "width": 64, "max_cores": 3}


def test_the_default_size(tmp_path):
    assert_verified(run(tmp_path, "segtail"), "first_layer", "second_layer")


def test_one_to_three_rows_and_columns(tmp_path):
    rows = run(tmp_path, "segtail", "height=1,8", "width=32,96", max_cores=3)
    assert_verified(rows, "first_layer", "second_layer")


def test_phase_one_alone_and_only_the_output_goes_to_dram(tmp_path):
    rows = run(tmp_path, "segtail", "phase_one_only=false,true", **SMALL)
    assert_verified(rows, "first_layer")
    both, first = rows.itertuples()
    assert first.time_us < both.time_us
    assert first.dram_read_bytes == both.dram_read_bytes
    assert (first.xb_dram_write_bytes, both.xb_dram_write_bytes) == (0, 7 * 64 * 32 * 2)


def test_more_than_three_rows_a_core_is_skipped(tmp_path):
    assert failure(run(tmp_path, "segtail", height=7, max_cores=2)) == ("skipped", "each core owns one to three rows")


@pytest.mark.parametrize(
    ("name", "old", "new", "check"),
    [
        ("reader.cpp", "left = column > 0", "left = false", "first_layer"),
        ("writer.cpp", "row == rows - 1 && below.exists", "false", "second_layer"),
        ("compute.cpp", "ReluConfig::none()", "ReluConfig::zero()", "second_layer"),
    ],
    ids=["a missing halo pixel", "a missing halo row", "ReLU left on"],
)
def test_a_broken_kernel_fails(tmp_path, name, old, new, check):
    edit_copy(tmp_path, f"segtail/{name}", old, new)
    status, message = failure(run(tmp_path, "segtail", **SMALL))
    assert status == "mismatch"
    assert check in message
