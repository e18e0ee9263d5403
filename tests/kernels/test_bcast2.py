import pytest

from tests.kernels.shipped import assert_verified, edit_copy, failure, run

KERNEL = "bcast2/bcast2.cpp"
SMALL = {"cols": 3, "rows": 2, "sb": 208}


def test_both_modes_on_both_nocs_and_any_grid(tmp_path):
    # Nine columns span the gap in the NoC's coordinates.
    rows = run(tmp_path, "bcast2", "mode=rc,cr", "noc=0,1", "cols=1,2,9", "rows=1,3", 'nsh="=min(cols, 4)"', sb=208)
    assert len(rows) == 24
    assert_verified(rows, "all_reported", "payload")


def test_the_default_size_and_its_rate(tmp_path):
    rows = run(tmp_path, "bcast2")
    assert_verified(rows, "all_reported", "payload")
    assert rows.gbps[0] == pytest.approx(10 * 49152 / rows.time_us[0] / 1e3)
    assert 0 < rows.baseline_us[0] < rows.time_us[0]


def test_defs_reach_the_kernel(tmp_path):
    rows = run(tmp_path, "bcast2", "defs=[],[BC_UNLINKED],[BC_LOOPBACK],[BC_UNLINKED,BC_LOOPBACK]", "rows=3", sb=40000)
    assert_verified(rows, "payload")
    assert rows.time_us.nunique() == 4


def test_nodata_only_signals(tmp_path):
    rows = run(tmp_path, "bcast2", "nodata=0,1", cols=3, rows=2)
    assert_verified(rows, "all_reported")
    assert "payload" not in rows.verified[1]
    assert rows.gbps.isna().tolist() == [False, True]
    assert 0 < rows.time_us[1] < rows.time_us[0] / 2


def test_impossible_points_are_skipped(tmp_path):
    rows = run(tmp_path, "bcast2", "mode=cr,x", "sb=64,100", cols=4)
    assert set(rows.status) == {"skipped"}
    assert set(rows.message) == {
        "mode cr needs nsh <= cols",
        "a shard is a positive multiple of 16 bytes",
        "mode is rc or cr",
    }


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("send(line_b, shard, shard_address, shard_bytes)", "send(line_b, shard, shard_address, shard_bytes - 4)",
         "1 on core (2, 1)"),
        ("fill(base, shard * shard_words, shard_words)", "fill(shard_address, 0, shard_words)", "52 on core (0, 0)"),
        ("if constexpr (kVerifies) {", "if (kVerifies && arg(24) != 4) {", "no report from core (1, 1)"),
    ],
    ids=["a word short", "the same data in every shard", "a silent core"],
)  # fmt: skip
def test_a_broken_kernel_fails(tmp_path, old, new, said):
    edit_copy(tmp_path, KERNEL, old, new)
    status, message = failure(run(tmp_path, "bcast2", **SMALL))
    assert status == "mismatch"
    assert said in message.splitlines()[-1]


def test_a_users_kernel_gets_the_agreed_slots(tmp_path):
    none, gap = 0xFF, [0] * 5
    # Mode cr with two shards on 3x2 cores. Logical (x, y) is NoC (x + 1, y + 2).
    expected = {
        0: [0, 1, 1, 2, 1, 3, 2, 1, 2, 3, 2, 3, 0, 0, 0, 1, 2, 0, 1, 2, 1, 2, 208],
        4: [1, 0, 2, 2, 2, 3, 2, 1, 3, 3, 3, 3, 1, 0, 1, 2, 2, 1, 1, 3, 0, 2, 208],
        5: [none, 0, *gap, 1, 3, 3, 3, 3, none, 0, 0, 0, 0, 1, 1, 3, 0, 2, 208],
    }
    baseline = [none, 0, *gap, *gap, none, *[0] * 9, 208]

    def differences(slots):
        return " + ".join(f"(get_arg_val<uint32_t>({slot}) != {value})" for slot, value in enumerate(slots))

    cases = "".join(f"if (number == {number}) row[0] = {differences(slots)};" for number, slots in expected.items())
    source = tmp_path / "mine.cpp"
    source.write_text(f"""
        #include "api/dataflow/dataflow_api.h"
        void kernel_main() {{
            const uint32_t number = get_arg_val<uint32_t>(24);
            auto* row = reinterpret_cast<volatile tt_l1_ptr uint32_t*>(get_write_ptr(1));
            if (get_arg_val<uint32_t>(21) == 0) {{
                ASSERT({differences(baseline)} == 0 && get_write_ptr(1) - get_write_ptr(0) == 2048);
                return;
            }}
            row[0] = 0;
            {cases}
            row[1] = 0xC0DE0000;
            const auto report = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(23));
            noc_async_write(get_write_ptr(1), report.get_noc_addr(number), 32);
            noc_async_write_barrier();
        }}""")
    assert_verified(run(tmp_path, "bcast2", source=str(source), mode="cr", nsh=2, **SMALL), "payload")
