import contextlib
import re

import numpy as np
import pytest

from tests import rig
from tests.emu.compute.programs import KERNELS, ORIGIN, backed_cb, open_emulator, program, stored, tiles
from tests.emu.snippets import prose
from xbench.emu.toolchain import compute_notes, overlay, tt_metal
from xbench.errors import Fault, Hang
from xbench.hardware.dtypes import Tile
from xbench.hardware.program import CircularBuffer, Compute

SOURCE = KERNELS / "mistakes.cpp"
NAMES, IDIOMS = (
    re.findall(r"\w+", re.search(r"enum \w+ \{(.*?)\}", source.read_text(), re.DOTALL)[1])
    for source in (SOURCE, KERNELS / "idioms.cpp")
)
MESSAGES = {
    "compute_init": {
        "no_startup": "has not called compute_kernel_hw_startup",
        "no_init": "add_tiles needs its init, but the kernel has called none",
        "wrong_init": "add_tiles needs its own init, but the one in force is mul_init, for another operation",
        "stale_format": "CB 1 holds float32, but SrcB is set up for bfloat16. Call reconfig_data_format_srcb",
        "stale_pack_format": "CB 16 holds bfloat16, but the packer is set up for float32. Call pack_reconfig",
        "wrong_block": "the block is 1x2 tiles, but its init was for 1x1",
        "no_vector_init": "exp_tile needs exp_tile_init, but its thread has called no vector init",
        "no_reduce_uninit": "Call reduce_uninit first",
        "vector_under_old_mask": "Call reduce_uninit first",
        "no_tilize_uninit": "copy_tile follows tilize_init without tilize_uninit",
        "no_transpose_init": "transpose_tile needs its own init, but the one in force is copy_init",
        "stale_transpose_init": "copy_tile needs its own init, but the one in force is transpose_init",
        "other_dimension": "the one in force is reduce_init, for another dimension",
        "no_pack_untilize_uninit": "pack_tile follows pack_untilize_init without pack_untilize_uninit",
        "stale_faces": "CB 4 has faces of 8 rows, but SrcA is set up for faces of 16",
    },
    "compute_registers": {
        "no_acquire": "tile register 0 is used without tile_regs_acquire",
        "no_wait": "tile register 0 is packed without tile_regs_wait",
        "no_commit": "the packer waits for ever",
        "idle_commit": "tile_regs_commit without tile_regs_acquire",
        "idle_release": "tile_regs_release without tile_regs_wait",
        "no_release": "never come free",
        "past_capacity": "tile register 8 does not exist: there are 8 with 16-bit accumulation and half sync",
        "changed_after_pack": "tile register 0 is changed after it was packed",
        "never_committed": "the packer waits for ever",
    },
    "cb_pop": {"early_pop": "pops 1 page of CB 2, but has waited for 0"},
    "compute_tiles": {
        "no_cb_wait": "page 0 of CB 2 is read, but cb_wait_front covers 0 pages",
        "past_wait": "page 2 of CB 0 is read, but cb_wait_front covers 2 pages",
        "small_page": "of CB 5 is read, but cb_wait_front covers 1 page",
        "past_reserve": "page 2 of CB 16 is packed, but cb_reserve_back covers 2 pages",
        "past_the_end": "page 4 of CB 3 is read, which is past the end of its 4 pages",
    },
}
MISTAKES = [(check, name, text) for check, texts in MESSAGES.items() for name, text in texts.items()]
# What is left of a mistake when its check is off.
HANGS = {
    "wrong_init": "waits for the math thread",
    "no_commit": "waits for tile_regs_commit",
    "no_release": "waits for tile_regs_release",
    "never_committed": "waits for tile_regs_commit",
}
CONSEQUENCES = {"no_startup": "compute_registers", "stale_pack_format": "compute_tiles"}
CONSEQUENCES |= {"no_tilize_uninit": "compute_tiles", "stale_faces": "compute_tiles"}
DEFAULT = Compute()


def launch(device, mistake, config=DEFAULT, capacity=8):
    backed = tiles("backed", 4, "bfloat16")
    short = tiles("short", 1, "bfloat16", tile=Tile(8, 32))
    device.allocate([tiles("neighbour", 1, "bfloat16"), backed, short])
    plain = {0: "bfloat16", 1: "float32", 2: "bfloat16", 16: "bfloat16"}
    cbs = [CircularBuffer(f"cb{i}", i, 4, 4096 if i == 1 else 2048, dtype, ORIGIN) for i, dtype in plain.items()]
    cbs.append(CircularBuffer("small", 5, 1, 64, "bfloat16", ORIGIN))
    return device.launch(
        program(SOURCE, config, [*cbs, backed_cb(3, backed), backed_cb(4, short)], NAMES.index(mistake), capacity)
    )


def marked_line(mistake):
    lines = SOURCE.read_text().splitlines()
    return next((n for n, line in enumerate(lines, 1) if mistake in line.partition("  // ")[2].split()), None)


@pytest.mark.parametrize(("check", "mistake", "text"), MISTAKES, ids=[name for _, name, _ in MISTAKES])
def test_a_mistake_is_a_fault_on_its_line_unless_its_check_is_off(emu, tmp_path, check, mistake, text):
    with pytest.raises(Fault) as fault:
        launch(emu, mistake)
    assert text in prose(str(fault.value))
    assert "(0, 0)" in str(fault.value) and f"[check: {check}]" in str(fault.value)
    assert re.search(rf"mistakes\.cpp:{marked_line(mistake)}\b", str(fault.value))
    unchecked = open_emulator(tmp_path, unchecked=(check, CONSEQUENCES.get(mistake, check)))
    with pytest.raises(Hang, match=HANGS[mistake]) if mistake in HANGS else contextlib.nullcontext():
        launch(unchecked, mistake)


def test_an_undeclared_cb_is_a_fault_with_any_checks(emu, tmp_path):
    with pytest.raises(Fault, match=rf":{marked_line('undeclared')}: uses CB 9, which the program does not declare"):
        launch(emu, "undeclared")
    with pytest.raises(Fault, match=rf":{marked_line('undeclared')}: unpacks from 0x\w+, outside L1"):
        launch(open_emulator(tmp_path, unchecked="all"), "undeclared")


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


@pytest.mark.parametrize("chip", ["p150", "n150"])
@pytest.mark.parametrize("idiom", IDIOMS)
def test_a_correct_idiom_copies_its_tiles(tmp_path, idiom, chip):
    device = open_emulator(tmp_path, chip=chip)
    source, result = tiles("source", 4, "bfloat16"), tiles("result", 4, "bfloat16")
    memory = device.allocate([source, result])
    values = stored(np.random.default_rng(0).uniform(1, 2, source.shape), "bfloat16")
    memory.write("source", values)
    cbs = [backed_cb(0, source), CircularBuffer("between", 1, 4, 2048, "bfloat16", ORIGIN), backed_cb(16, result)]
    cbs.append(CircularBuffer("signal", 2, 1, 2048, "bfloat16", ORIGIN))
    assert device.launch(program(KERNELS / "idioms.cpp", DEFAULT, cbs, IDIOMS.index(idiom))).notes == ()
    np.testing.assert_array_equal(memory.read("result"), values)


@pytest.mark.parametrize("arch", ["blackhole", "wormhole_b0"])
@pytest.mark.parametrize(
    "version", [rig.PINNED, *(pytest.param(each, marks=pytest.mark.ttnn) for each in (rig.BETWEEN, rig.OLDEST))]
)
def test_every_note_finds_its_function(version, arch):
    """One that matches nothing would switch a part of a check off."""
    tree = tt_metal.find("pinned" if version == rig.PINNED else str(rig.older_packages(version)))
    edits = [edit for edit in compute_notes.EDITS if version != rig.OLDEST or "dataflow_buffer" not in edit.file]
    unmatched = [edit.pattern for edit in edits if not overlay.edited(tree, arch, [edit])]
    lacks_fast_tilize = (version, arch) == (rig.OLDEST, "blackhole")
    assert [each for each in unmatched if not (lacks_fast_tilize and "_llk_unpack_fast_tilize_" in each)] == []
