"""The emulator as a Device."""

import dataclasses

import pytest

from tests.emu.snippets import Snippets, open_emulator
from xbench.devices.base import TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.emu.backend import describe, open_like
from xbench.errors import Invalid, NoDevice
from xbench.hardware.arch import BLACKHOLE
from xbench.hardware.arrays import POISON_WORD
from xbench.hardware.program import CircularBuffer, Semaphore
from xbench.hardware.tensors import Core

EMU = DeviceSettings(kind="emu")
COUNT_LAUNCHES = """noc_async_read(src.get_noc_addr(0), buf, 64);
    noc_async_read_barrier();
    *at(buf) = *at(buf) + 1;
    noc_async_write(buf, src.get_noc_addr(0), 64);
    noc_async_write_barrier();"""
ALL_TO_ONE = """for (uint32_t i = 0; i < 8; ++i) noc_async_write(buf, get_noc_addr(1, 2, 0x80000), 1024);
    noc_async_write_barrier();
    noc_semaphore_inc(get_noc_addr(1, 2, get_semaphore(0)), 1);
    noc_async_atomic_barrier();
    if (me == 0) noc_semaphore_wait(sem(0), 120);
    *at(scratch) = get_timestamp_32b();
    if (me < 10) report(*at(scratch));"""


@pytest.mark.parametrize(("chip", "shape"), [("p150", (12, 10, 8)), ("p100", (11, 10, 7))])
def test_a_chip_is_as_described(chip, shape):
    info = open_emulator(chip=chip, id=3).info
    assert info == describe(DeviceSettings(kind="emu", chip=chip, id=3))
    assert (info.cols, info.rows, info.dram_banks, info.times, info.id) == (*shape, "modelled", 3)


def test_a_stand_in_has_the_other_devices_grid_and_room(tmp_path):
    noc_x, noc_y = BLACKHOLE.coordinates(13, 10)
    card = dataclasses.replace(describe(EMU), kind="ttnn", noc_x=noc_x, noc_y=noc_y, dram_banks=7, l1_small_bytes=4096)
    device = open_like(EMU, card)
    assert (device.info.kind, device.info.cols, device.info.dram_banks, device.info.l1_small_bytes) == (
        "emu",
        13,
        7,
        4096,
    )
    run = Snippets(
        tmp_path,
        device,
        cols=13,
        reader="if (me == 12) { *at(buf) = my_x[0];\n"
        "noc_async_write(buf, dst.get_noc_addr(9), 4); noc_async_write_barrier(); }",
    )
    run.launch()
    assert run.memory.read("dst")[9, 0] == 15
    with pytest.raises(NoDevice, match="cannot stand in"):
        open_like(EMU, dataclasses.replace(card, dram_banks=12))


def test_each_launch_starts_afresh(tmp_path):
    body = """static uint32_t launches = 5;
        report(me == 0 ? at(buf)[255] : me == 1 ? *sem(1) : ++launches);
        at(buf)[255] = *sem(1) = 0;
        cb_push_back(0, 4);"""
    run = Snippets(tmp_path, cols=3, reader=body)
    run.program = dataclasses.replace(run.program, semaphores=(Semaphore(1, 77, run.program.kernels[0].cores),))
    assert run.reported() == run.reported() == [POISON_WORD, 77, 6]


def test_every_timed_launch_follows_a_restoring_and_a_checked_one_is_not_repeated(tmp_path):
    run = Snippets(tmp_path, reader=COUNT_LAUNCHES)
    start = run.memory.read("src")
    checked = run.device.launch(run.program)
    request = TimingRequest(None, 1, False, tmp_path, checked=checked)
    timing = run.device.time(run.program, None, request)
    assert (run.memory.read("src")[0, 0], timing.has_relaunched, len(timing.samples_us)) == (1001, False, 1)
    assert timing.observations.counters == {"dram_read_bytes": 64, "dram_write_bytes": 64}

    request = dataclasses.replace(request, checked=None, restore=lambda: run.memory.write("src", start))
    both = run.device.time(run.program, dataclasses.replace(run.program, semaphores=()), request)
    assert both.samples_us == both.baseline_samples_us == timing.samples_us and run.memory.read("src")[0, 0] == 1001


def test_times_do_not_depend_on_earlier_launches_or_on_checks(tmp_path):
    def clocks(device):
        run = Snippets(tmp_path, device, cols=12, rows=10, reader=ALL_TO_ONE)
        return run.reported(), run.cycles()

    device = open_emulator()
    first = clocks(device)
    assert first[1] > 119 * 8 * 1024 / 64  # one link into the receiver
    assert clocks(device) == clocks(open_emulator(unchecked="all")) == first


def test_a_polling_loop_sees_a_write_when_a_wait_would(tmp_path):
    def seen_at(wait):
        body = f"""if (me == 0) {{
                for (volatile uint32_t i = 0; i < 100000; i = i + 1) {{}}
                {wait}
                *at(buf) = 0;
            }} else {{
                riscv_wait(3000000);
                noc_inline_dw_write(get_noc_addr(1, 2, buf), 1);
                noc_async_write_barrier();
            }}
            report(get_timestamp_32b());"""
        return Snippets(tmp_path, cols=2, reader=body).reported()[0]

    exact = seen_at("noc_semaphore_wait(at(buf), 1);")
    assert abs(seen_at("while (*at(buf) != 1) invalidate_l1_cache();") - exact) < 10


def test_prints_go_to_the_log_line_by_line(tmp_path, capsys):
    body = """DPRINT("core {} ", me);
        riscv_wait(1000 + 100 * me);
        DPRINT("has {}\\nand", "text \\xff");"""
    observations = Snippets(tmp_path, cols=2, reader=body).launch()
    assert capsys.readouterr().out.splitlines() == [
        "core (0, 0) ncrisc 'reader': core 0 has text \ufffd",
        "core (1, 0) ncrisc 'reader': core 1 has text \ufffd",
        "core (0, 0) ncrisc 'reader': and",
        "core (1, 0) ncrisc 'reader': and",
    ]
    assert observations.notes == ("A kernel's DPRINT output is in the run's log.",)


@pytest.mark.parametrize(
    ("cb", "says"),
    [
        (CircularBuffer("big", 2, 1000, 2048, "uint32", (Core(0, 0),)), "L1 overflow: with CB 'big'"),
        (
            CircularBuffer("far", 2, 1, 64, "uint32", (Core(12, 0),)),
            r"CB 'far' is on core \(12, 0\), outside the 12x10",
        ),
        (CircularBuffer("on", 2, 1, 64, "uint32", (Core(0, 0),), tensor="src"), "a shard of tensor 'src' has 0 in L1"),
    ],
)
def test_a_program_that_does_not_fit_is_invalid(cb, says, tmp_path):
    run = Snippets(tmp_path, reader="")
    with pytest.raises(Invalid, match=says):
        run.device.launch(dataclasses.replace(run.program, cbs=(cb,)))
