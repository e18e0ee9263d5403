import re

import pytest

from tests.kernels.shipped import assert_verified, edit_copy, failure, run

pytestmark = pytest.mark.slow

KERNEL = "mcast/send.cpp"
SMALL = {"cols": 9, "rows": 3, "receivers": [[6, 1], [7, 1], [2, 2]], "count": 64}


def test_multicast_beats_unicast_at_the_default_size(tmp_path):
    rows = run(tmp_path, "mcast", "plan=rectangles,unicast", "count=16384")
    assert_verified(rows, "values", "rest_untouched")
    assert rows.transfers.tolist() == [4, 12]
    assert rows.time_us[0] < rows.time_us[1]


def test_the_sender_inside_outside_and_among_the_receivers(tmp_path):
    ring = "[0,0],[1,0],[2,0],[0,1],[2,1]"
    receivers = f"receivers=[{ring}],[{ring},[1,1]],[[1,1]],[[2,2]],[[1,1],[2,1],[2,2]]"
    rows = run(
        tmp_path,
        "mcast",
        receivers,
        "noc=0,1",
        "plan=rectangles,unicast",
        "count=1,4099",
        sender=[1, 1],
        cols=3,
        rows=3,
    )
    assert len(rows) == 40
    assert_verified(rows, "values", "rest_untouched")


def test_a_plan_that_cannot_be_made_is_refused(tmp_path):
    rows = run(tmp_path, "mcast", "count=0,8", "offset=2,4", "sender=[0,0],[12,0]", receivers=[])
    assert set(rows.status) == {"skipped"}
    for reason in ("at least one word", "multiple of 4 words", "off the 12x10 grid", "no receiver"):
        assert rows.message.str.contains(reason).any()


def test_a_stale_offset_fails_the_second_launch(tmp_path):
    # The source is 64-byte aligned, so this drops the offset of 4 words.
    edit_copy(tmp_path, KERNEL, "get_arg_val<uint32_t>(0)", "get_arg_val<uint32_t>(0) / 64 * 64")
    status, message = failure(run(tmp_path, "mcast", **SMALL | {"offset": 4, "count": 56}))
    assert status == "mismatch"
    assert re.search(r"iteration 2, receiver \(6, 1\), word 0: got 0x[0-9a-f]{8}, expected 0x[0-9a-f]{8}", message)
    assert "(6, 1) at NoC (7, 3), (7, 1) at NoC (10, 3), (2, 2) at NoC (3, 4)" in message


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("bytes = get_arg_val<uint32_t>(2)", "bytes = get_arg_val<uint32_t>(2) + 4", "guard"),
        ("noc_async_write_barrier();", "noc_async_write_barrier(); *(volatile uint32_t*)(source + 400) = 0;", "src"),
        (
            "noc_async_write_barrier();",
            "noc_async_write_barrier(); *(volatile uint32_t*)destination = 0;",
            "rest_untouched",
        ),
    ],
    ids=["an overrun into the guard", "a changed source", "a core that is no receiver"],
)
def test_a_stray_write_fails(tmp_path, old, new, said):
    edit_copy(tmp_path, KERNEL, old, new)
    # The emulator would stop an overrun itself, before the guard words that catch it on a card.
    status, message = failure(run(tmp_path, "mcast", "device.unchecked=[tensor_bounds]", **SMALL))
    assert status == "mismatch"
    assert said in message
