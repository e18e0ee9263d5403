import re

import pytest

from tests.emu.compute.programs import KERNELS, ORIGIN, backed_cb, open_emulator, program, tiles
from xbench.errors import CompileError, Fault
from xbench.hardware.program import CircularBuffer, Compute

SOURCE = KERNELS / "mistakes.cpp"
NAMES = re.findall(r"\w+", re.search(r"enum Mistake \{(.*?)\}", SOURCE.read_text(), re.DOTALL)[1])
MESSAGES = {
    "compute_init": {
        "no_startup": "has not called compute_kernel_hw_startup",
        "no_init": "needs add_init, but the init in force is none",
        "wrong_init": "needs add_init, but the init in force is mul_init",
        "stale_format": "CB 1 holds float32, but SrcB is set up for CB 0, which holds bfloat16",
        "stale_pack_format": "CB 16 holds bfloat16, but the packer is set up for CB 1, which holds float32",
        "wrong_block": "the block is 1x2 tiles, but its init was for 1x1",
        "no_vector_init": "has not called the init for exp",
        "no_reduce_uninit": "call reduce_uninit first",
        "no_tilize_uninit": "copy_init follows tilize_init without tilize_uninit",
    },
    "compute_registers": {
        "no_acquire": "tile register 0 is used without tile_regs_acquire",
        "no_wait": "tile register 0 is packed without tile_regs_wait",
        "no_commit": "tile_regs_commit",
        "no_release": "never come free",
        "past_capacity": "tile register 8 does not exist: there are 8 with 16-bit accumulation and half sync",
        "changed_after_pack": "tile register 0 is changed after it was packed",
        "never_committed": "the packer waits for ever",
    },
    "compute_tiles": {
        "no_cb_wait": "page 0 of CB 2 is read, but cb_wait_front covers 0 pages",
        "past_wait": "page 2 of CB 0 is read, but cb_wait_front covers 2 pages",
        "past_reserve": "page 2 of CB 16 is packed, but cb_reserve_back covers 2 pages",
        "past_the_end": "2048 bytes past the end of CB 3",
    },
}
MISTAKES = [(check, name, text) for check, texts in MESSAGES.items() for name, text in texts.items()]
DEFAULT = Compute()


def launch(device, mistake, config=DEFAULT, capacity=8):
    backed = tiles("backed", 4, "bfloat16")
    device.allocate([tiles("neighbour", 1, "bfloat16"), backed])
    plain = {0: "bfloat16", 1: "float32", 2: "bfloat16", 16: "bfloat16"}
    cbs = [CircularBuffer(f"cb{i}", i, 4, 4096 if i == 1 else 2048, dtype, ORIGIN) for i, dtype in plain.items()]
    return device.launch(program(SOURCE, config, [*cbs, backed_cb(3, backed)], NAMES.index(mistake), capacity))


def marked_line(mistake):
    lines = SOURCE.read_text().splitlines()
    return next((n for n, line in enumerate(lines, 1) if mistake in line.partition("  // ")[2].split()), None)


@pytest.mark.parametrize(("check", "mistake", "text"), MISTAKES, ids=[name for _, name, _ in MISTAKES])
def test_a_mistake_is_a_fault_on_its_line_unless_its_check_is_off(emu, tmp_path, check, mistake, text):
    with pytest.raises(Fault, match=re.escape(text)) as fault:
        launch(emu, mistake)
    assert "(0, 0)" in str(fault.value) and f"[check: {check}]" in str(fault.value)
    if mistake != "never_committed":  # found when the kernel ends
        assert re.search(rf"mistakes\.cpp:{marked_line(mistake)}\b", str(fault.value))
    launch(open_emulator(tmp_path, unchecked=check), mistake)


def test_an_undeclared_cb_is_always_a_fault(tmp_path):
    with pytest.raises(Fault, match="CB 9 is not declared"):
        launch(open_emulator(tmp_path, unchecked=tuple(MESSAGES)), "undeclared")


@pytest.mark.parametrize(
    ("config", "capacity"),
    [
        (Compute(), 8),
        (Compute(fp32_accumulation=True), 4),
        (Compute(full_sync=True), 16),
        (Compute(fp32_accumulation=True, full_sync=True), 8),
    ],
)
def test_the_correct_kernel_may_use_every_register_and_no_more(emu, config, capacity):
    launch(emu, "none", config, capacity)
    with pytest.raises(Fault, match=f"there are {capacity} with"):
        launch(emu, "past_capacity", config, capacity)


def launch_text(emu, folder, text):
    source = folder / "raw.cpp"
    source.write_text(f'#include "api/compute/tilize.h"\n{text}\n')
    emu.allocate([])
    return emu.launch(program(source, Compute(), [], 1))


def test_a_call_that_the_emulator_lacks_stops_the_kernel_only_if_it_is_reached(emu, tmp_path):
    text = "void kernel_main() {{ if (get_arg_val<uint32_t>(0) == {}) unpack_tilizeA_B_block<true>(0, 1, 2, 0); }}"
    launch_text(emu, tmp_path, text.format(0))
    with pytest.raises(CompileError, match=r"raw.cpp:2: .*support unpack_tilizeA_B_block. Use a card or ttsim"):
        launch_text(emu, tmp_path, text.format(1))


def test_a_name_that_needs_tt_metal_says_so(emu, tmp_path):
    with pytest.raises(CompileError, match=r"(?s)'welford_init'.*device.tt_metal.*a card.*ttsim"):
        launch_text(emu, tmp_path, "void kernel_main() { welford_init(); }")
