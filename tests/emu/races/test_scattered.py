"""Loops whose loads and stores jump about, of which the detector keeps only the footprint."""

import pytest

from tests.emu.snippets import Snippets
from xbench.errors import Fault

LARGE = {"cb_page": (4096, "uint32")}
# Stores to words 16 to 2063 of CB 0, each once, in no order.
SCATTER = "for (uint32_t i = 0; i < 2048; ++i) at(buf)[16 + i * 613 % 2048] = i;\n"
GATHER = "uint32_t sum = 0;\nfor (uint32_t i = 0; i < 2048; ++i) sum += at(buf)[16 + i * 389 % 2048];  // gathers\n"
TOTAL = sum(range(2048))


@pytest.mark.parametrize("word", [16, 1000, 2063])
def test_a_write_into_any_word_races_with_a_gather(word, tmp_path):
    body = f"""if (me == 0) {{
        *at(scratch) = 5000;
        riscv_wait(200000);
        WAIT
        noc_inline_dw_write<InlineWriteDst::L1>(on(1, buf + 4 * {word}), 5000);
        return noc_async_write_barrier();
    }}
    {SCATTER}{GATHER}report(sum);
    noc_semaphore_inc(on(0, get_semaphore(0)), 1);
    noc_async_atomic_barrier();"""
    with pytest.raises(Fault, match=r"\[check: race\]"):
        Snippets(tmp_path, cols=2, reader=body.replace("WAIT", ""), **LARGE).launch()
    ordered = Snippets(tmp_path, cols=2, reader=body.replace("WAIT", "noc_semaphore_wait(sem(0), 1);"), **LARGE)
    assert ordered.reported()[1] == TOTAL


def test_a_plain_flag_below_its_data_orders_a_scatter(tmp_path):
    consumer = f"riscv_wait(200000);\nwhile (*at(buf) != 1) invalidate_l1_cache();\n{GATHER}report(sum);\n*at(buf) = 0;"
    assert Snippets(tmp_path, reader=f"{SCATTER}*at(buf) = 1;", writer=consumer, **LARGE).reported() == [TOTAL]


def test_only_words_that_a_scatter_missed_are_unwritten(tmp_path):
    whole = Snippets(tmp_path, reader=f"{SCATTER}{GATHER}report(sum);", **LARGE)
    assert whole.launch().variations.unwritten_reads == 0
    short = Snippets(tmp_path, reader=f"{SCATTER.replace('< 2048', '< 2047')}{GATHER}report(sum);", **LARGE)
    found = short.launch().variations
    assert found.unwritten_reads == 1 and f"{short.place('// gathers')}: loads 4 bytes" in found.describe(0)
