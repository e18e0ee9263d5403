"""A repeated launch may be played from a tape. It must leave what a simulation would, and hide no finding."""

import numpy as np
import pytest

from tests.emu.snippets import PAGE_BYTES, SOURCE, TENSORS, Snippets
from xbench.errors import Fault

READ = "noc_async_read(src.get_noc_addr({page}), buf, kPage); noc_async_read_barrier();"
WRITE = "noc_async_write(buf, dst.get_noc_addr({page}), kPage); noc_async_write_barrier();"
COPY = READ.format(page="me") + WRITE.format(page="me")


def repeat(snippets, source):
    """Gives whether it was played, and `dst`, which starts as zeros."""
    snippets.memory.write("src", source)
    snippets.memory.write("dst", np.zeros_like(SOURCE))
    before = snippets.device.plays
    snippets.device.repeat(snippets.program)
    return snippets.device.plays > before, snippets.memory.read("dst")


def test_a_copy_is_played_on_new_data(tmp_path):
    snippets = Snippets(tmp_path, cols=5, rows=2, reader=COPY)
    for number in range(4):
        is_played, copied = repeat(snippets, SOURCE + number)
        assert is_played == (number > 0) and np.array_equal(copied, SOURCE + number)


@pytest.mark.parametrize("seed", range(3))
def test_a_kernel_that_its_data_steers_always_takes_its_own_path(tmp_path, seed):
    """It looks only after it has written, so a tape that stops there has something to undo."""
    body = READ.format(page=0) + WRITE.format(page=0) + "const uint32_t to = *at(buf);"
    body += READ.format(page=1) + WRITE.format(page="to") + READ.format(page=2) + "if (*at(buf)) {"
    body += "noc_async_read(dst.get_noc_addr(9), buf, kPage); noc_async_read_barrier();" + WRITE.format(page=8) + "}"
    snippets, rng, plays = Snippets(tmp_path, reader=body), np.random.default_rng(seed), 0
    for to, again in [(9, 1)] * 2 + rng.choice([(9, 1), (9, 0), (3, 1)], 8).tolist():
        source = rng.integers(2**32, size=SOURCE.shape, dtype=np.uint32)
        source[0, 0], source[2, 0] = to, again
        expected = np.zeros_like(source)
        expected[0], expected[to] = source[0], source[1]
        expected[8] = expected[9] * again
        is_played, written = repeat(snippets, source)
        assert np.array_equal(written, expected)
        plays += is_played
    assert plays


def test_a_tape_that_stops_late_leaves_nothing_for_the_simulation_to_read(tmp_path):
    """The kernel moves page 5 to page 6 before it overwrites it, and looks at its data last."""
    body = "noc_async_read(dst.get_noc_addr(5), scratch, kPage); noc_async_read_barrier();" + READ.format(page=0)
    body += WRITE.format(page=5) + "noc_async_write(scratch, dst.get_noc_addr(6), kPage); noc_async_write_barrier();"
    snippets, source = Snippets(tmp_path, reader=body + "if (at(buf)[2]) report(1);"), SOURCE.copy()
    assert [repeat(snippets, source)[0] for _ in range(2)] == [False, True]
    source[0, 2] = 0
    is_played, written = repeat(snippets, source)
    assert not is_played and np.array_equal(written[5], source[0]) and not written[6].any()


def test_a_race_that_equal_bytes_hid_is_found_when_they_differ(tmp_path):
    snippets = Snippets(tmp_path, cols=2, reader=READ.format(page="me") + WRITE.format(page=0))
    for value in (1, 2, 3):
        is_played, written = repeat(snippets, np.full_like(SOURCE, value))
        assert is_played == (value > 1) and (written[0] == value).all()
    with pytest.raises(Fault, match="check: race"):
        repeat(snippets, SOURCE)


def test_a_repeat_prints_again(tmp_path, capsys):
    snippets = Snippets(tmp_path, reader='DPRINT("here\\n");')
    for _ in range(3):
        repeat(snippets, SOURCE)
    assert capsys.readouterr().out.count("here") == 3


def test_a_tensor_that_has_gone_is_not_written(tmp_path):
    snippets = Snippets(tmp_path, reader=COPY)
    assert [repeat(snippets, SOURCE)[0] for _ in range(2)] == [False, True]
    snippets.memory.hold(TENSORS[:1], {"src": snippets.memory.placements["src"]})
    with pytest.raises(Fault, match=f"{PAGE_BYTES} bytes"):
        snippets.device.repeat(snippets.program)
