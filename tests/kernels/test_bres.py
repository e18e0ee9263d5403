import pytest

from tests.kernels.shipped import assert_verified, edit_copy, failure, run, shipped_host

pytestmark = pytest.mark.slow

# Two cores with caches so small that blocks are evicted.
SMALL = {"height": 9, "width": 40, "channels": 64, "block_tiles": 1, "max_cores": 2, "cache_kb": 26}


def test_v2_is_bit_identical_to_v1_and_reads_less(tmp_path):
    rows = run(tmp_path, "bres", "reader=v1,v2")
    assert_verified(rows, "resized")
    v1, v2 = rows.itertuples()
    assert v1.output_digest == v2.output_digest

    plan = shipped_host("bres").Plan(120, 64, 1, 1)
    assert v1.dram_read_bytes == plan.table.nbytes + plan.table[:, 0].sum() * 5 * 2048
    assert 120 * 64 * 128 * 2 < v2.dram_read_bytes < v1.dram_read_bytes / 3
    assert v2.time_us < v1.time_us


def test_odd_sizes_split_inputs_and_evictions(tmp_path):
    rows = run(tmp_path, "bres", "split=0,1", "reader=v1,v2", **SMALL)
    assert_verified(rows, "resized")
    assert rows.groupby("split").output_digest.nunique().tolist() == [1, 1]


def test_a_map_of_one_pixel(tmp_path):
    assert_verified(run(tmp_path, "bres", height=1, width=1), "resized")


@pytest.mark.parametrize(
    ("name", "old", "new", "values"),
    [
        ("reader_v2.cpp", "tags_[block % kSlots] != block", "tags_[block % kSlots] == kEmpty", {}),
        ("reader_v1.cpp", "row.weight(entry)", "row.weight(0)", {"reader": "v1"}),
        ("host.py", "(pixels - high.astype(np.float32))", "(0 * pixels)", {"split": True}),
    ],
    ids=["a wrong cache tag", "a stale weight", "a lost low half"],
)
def test_a_broken_copy_fails(tmp_path, name, old, new, values):
    edit_copy(tmp_path, f"bres/{name}", old, new)
    status, message = failure(run(tmp_path, "bres", **SMALL, **values))
    assert status == "mismatch"
    assert "resized" in message
