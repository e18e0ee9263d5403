"""Times that depend on the random waits of contending multicasts."""

import numpy as np

from tests.emu.snippets import Snippets
from tests.kernels.shipped import assert_verified, run

TO_THE_ROW = """for (int i = 0; i < 16 * (me < SENDERS); ++i) {
    noc_async_write_multicast_loopback_src(scratch, get_noc_multicast_addr(1, 2, 6, 2, buf + 16 * me), 16, 6);
}
noc_async_write_barrier();"""


def test_only_contending_multicasts_are_drawn_again_and_noted(tmp_path):
    for senders, is_random in ((1, False), (6, True)):
        row = Snippets(tmp_path, cols=6, reader=TO_THE_ROW.replace("SENDERS", str(senders)))
        observed = row.launch()
        assert (observed.variations.draws > 1) == is_random
        assert any("random waits" in note for note in observed.notes) == is_random
        assert row.cycles() == row.cycles()


def test_the_time_is_the_middle_one_of_launches_that_differ(tmp_path):
    body = TO_THE_ROW.replace("SENDERS", "6") + "*at(scratch) = get_timestamp_32b();\n"
    row = Snippets(tmp_path, cols=6, reader=body + "report(*at(scratch));")
    variations = row.launch().variations
    cycles, ends = row.cycles(), []
    for draw in range(variations.draws):
        variations.redraw(draw)
        ends.append(row.memory.read("dst")[:6, 0].max())
    assert len(set(ends)) == len(ends)
    assert np.argmin(abs(np.array(ends, float) - cycles)) == np.argsort(ends)[len(ends) // 2]


def test_a_kernels_own_timer_gets_the_same_draws_whatever_ran_before(tmp_path):
    point = {"mechanism": "multicast", "issuer_w": 6, "peer_w": 6, "peer_h": 1, "bytes": 64}
    rows = run(tmp_path, "noc", "verify=true,false", **point)
    assert_verified(rows[rows.verified.map(bool)], "arrived")
    assert rows.total_us.nunique() == 1 and rows.xb_notes.str.contains("median of 5 draws").all()
