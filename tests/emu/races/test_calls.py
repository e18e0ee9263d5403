"""Calls that the chip carries out in pieces, or otherwise than they read, are judged as the kernel wrote them."""

import pytest

from tests.emu import snippets
from tests.emu.races.cases import PAIR
from tests.emu.snippets import Snippets, open_emulator
from tests.emu.twins import ROW, TILES
from xbench.errors import CompileError, Fault

LARGE = {"cb_page": (16384, "uint32")}


def test_a_long_transfer_is_in_flight_as_a_whole(tmp_path):
    run = Snippets(tmp_path, reader="noc_async_write(buf, on(1, buf), 40000);  // here", **LARGE)
    with pytest.raises(Fault, match=f"{run.place('// here')}: ends with this write of 40000 bytes"):
        run.launch()


def test_a_long_transfer_is_one_read_of_unwritten_bytes(tmp_path):
    body = "noc_async_write(buf, on(1, buf), 40000); noc_async_write_barrier(); report(*at(scratch));"
    assert Snippets(tmp_path, reader=body, **LARGE).launch().variations.unwritten_reads == 2


def test_an_inline_write_has_no_source_on_blackhole(tmp_path):
    body = """if (me == 0) for (uint32_t n = 1; n <= 2; ++n) noc_inline_dw_write(on(1, get_semaphore(0)), n);
        if (me == 1) noc_semaphore_wait_min(sem(0), 2);"""
    observed = Snippets(tmp_path, reader=body, **PAIR).launch()
    assert observed.notes == () and observed.variations.unwritten_reads == 0


@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_an_untilize_reads_only_its_own_tiles(chip, tmp_path, monkeypatch):
    monkeypatch.setattr(snippets, "COMPUTE", '#include "api/compute/untilize.h"\n' + snippets.COMPUTE)
    reader = """for (uint32_t page = 0; page < 6; ++page) {
        cb_reserve_back(0, 1);
        for (uint32_t word = 0; word < 512; ++word) at(get_write_ptr(0))[word] = 0x3F803F80 + page;
        cb_push_back(0, 1);
        AFTER
    }"""
    compute = """compute_kernel_hw_startup(0, 1); untilize_init(0);
        for (uint32_t page = 0; page < 6; ++page) {
            cb_wait_front(0, 1); cb_reserve_back(1, 1);
            untilize_block(0, 1, 1);  // here
            cb_pop_front(0, 1); cb_push_back(1, 1);
        }
        untilize_uninit(0);"""
    writer = "for (uint32_t page = 0; page < 6; ++page) { cb_wait_front(1, 1); cb_pop_front(1, 1); }"

    def run(after):
        bodies = {"reader": reader.replace("AFTER", after), "writer": writer, "compute": compute}
        return Snippets(tmp_path, open_emulator(chip=chip), **bodies, **TILES)

    observed = run("").launch()
    assert observed.notes == () and observed.variations.unwritten_reads == 0
    late = run("if (page == 0) at(buf)[511] = 0;")
    with pytest.raises(Fault, match=rf"(?s){late.place('// here')}\b.*\[check: race\]"):
        late.launch()


def test_a_matmul_reads_nothing_unwritten(tmp_path, monkeypatch):
    monkeypatch.setattr(snippets, "COMPUTE", '#include "api/compute/matmul.h"\n' + snippets.COMPUTE)
    reader = "for (uint32_t word = 0; word < WORDS; ++word) at(buf)[word] = 0; cb_push_back(0, 1);"
    compute = """compute_kernel_hw_startup<SrcOrder::Reverse>(0, 0, 1); matmul_block_init(0, 0, false, 1, 1, 1);
        cb_wait_front(0, 1);
        tile_regs_acquire();
        matmul_block(0, 0, 0, 0, 0, false, 1, 1, 1);  // here
        tile_regs_commit(); tile_regs_wait(); tile_regs_release();"""
    whole = Snippets(tmp_path, reader=reader.replace("WORDS", "512"), compute=compute, **TILES)
    assert whole.launch().variations.unwritten_reads == 0
    half = Snippets(tmp_path, reader=reader.replace("WORDS", "256"), compute=compute, **TILES)
    message = half.launch().variations.describe(0)
    assert f"{half.place('// here')}: unpacks 1024 bytes" in message and "They were pushed by" in message


def test_stand_ins_for_increments_made_by_hand_are_refused(tmp_path):
    body = """if (me == 0) return noc_semaphore_wait_min(sem(0), 1);
        *at(buf) = me;
        const uint32_t increment = 0x107C, answered_atomic = 0x2091;
        const uint64_t count = on(0, get_semaphore(0));
        NOC_CMD_BUF_WRITE_REG(noc_index, 3, NOC_TARG_ADDR_LO, get_semaphore(0));
        NOC_CMD_BUF_WRITE_REG(noc_index, 3, NOC_TARG_ADDR_COORDINATE, count >> NOC_ADDR_COORD_SHIFT);
        NOC_CMD_BUF_WRITE_REG(noc_index, 3, NOC_CTRL, answered_atomic);
        NOC_CMD_BUF_WRITE_REG(noc_index, 3, NOC_AT_LEN_BE, increment);
        NOC_CMD_BUF_WRITE_REG(noc_index, 3, NOC_AT_DATA, 1);
        NOC_CMD_BUF_WRITE_REG(noc_index, 3, NOC_CMD_CTRL, 1);
        ++noc_nonposted_atomics_acked[noc_index];
        noc_async_atomic_barrier();"""
    assert Snippets(tmp_path, reader=body, **PAIR).launch().notes == ()
    with pytest.raises(CompileError, match="several senders increment through the NoC's own registers"):
        Snippets(tmp_path, reader=body, **ROW).launch()
    assert Snippets(tmp_path, open_emulator(unchecked=["race"]), reader=body, **ROW).launch().notes == ()
