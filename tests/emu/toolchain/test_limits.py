"""The room that a card has for a kernel's stack, statics and code."""

import dataclasses

import pytest
from elftools.elf.elffile import ELFFile

from tests import rig
from tests.emu.snippets import Snippets, open_emulator
from tests.emu.toolchain.sources import PINNED, build_text, kernel
from xbench.emu.model.chip import CHIPS
from xbench.emu.toolchain import limits, tt_metal
from xbench.emu.toolchain.recipe import Recipe
from xbench.errors import CompileError, Fault
from xbench.hardware.program import READER, Compute

NOPS = 'asm volatile(".rept {}\\n nop\\n .endr");'


@pytest.mark.ttnn
@pytest.mark.parametrize("chip", ["p150", "n150"])
def test_the_firmwares_share_is_that_of_a_firmware_in_the_wheel(tmp_path, chip):
    info = CHIPS[chip].info()
    recipes = [
        each
        for config in (READER, Compute())
        for each in Recipe.all_of(kernel(tmp_path, config=config), info, (), PINNED)
    ]
    ours = [limits.ram_left(recipe) for recipe in recipes]

    def left(folder, name):
        with (folder / name / f"{name}.elf").open("rb") as file:
            symbols = {
                each.name: each["st_value"] for each in ELFFile(file).get_section_by_name(".symtab").iter_symbols()
            }
        return symbols["__stack_top"] - symbols["__fw_export_ldm_end"]

    # There is one for each number of banks.
    folders = (tt_metal.find(rig.older_packages(rig.BETWEEN)).root / "tt_metal/pre-compiled").iterdir()
    alike = (each for each in sorted(folders) if abs(left(each, "ncrisc") - ours[0]) <= 16)
    folder = next(alike)
    assert [left(folder, f"trisc{thread}") for thread in range(3)] == ours[1:]


def test_statics_must_leave_room_for_the_firmware_and_a_stack(tmp_path):
    text = "volatile char table[SIZE];\nvoid kernel_main() { table[0] = 1; }"
    assert build_text(tmp_path, text, defines={"SIZE": "4500"}).stack_bytes in range(300, 500)
    for size, fields, expected in [
        (4900, {}, "Blackhole: its statics and constant tables take 4,912 bytes, and NCRISC has"),
        (2500, {"info": CHIPS["n150"].info()}, "does not fit Wormhole"),
        (2000, {"config": Compute()}, "the unpack thread has 1,824 beside"),
        (100_000_000, {}, "do not fit in the 8 KiB"),
    ]:
        with pytest.raises(CompileError, match=expected):
            build_text(tmp_path, text, defines={"SIZE": str(size)}, **fields)


def test_the_math_thread_has_more_stack_and_the_finding_names_the_array(tmp_path):
    text = """#ifdef TRISC_{}
        volatile uint32_t few[4] = {{}}, sum = 0;
        volatile uint32_t many[700];
        for (uint32_t i = 0; i < 700; ++i) many[i] = few[i % 4];
        sum = many[sum];
        #endif"""
    Snippets(tmp_path, compute=text.format("MATH")).launch()
    snippets = Snippets(tmp_path, compute=text.format("PACK"))
    with pytest.raises(Fault, match=rf"\(pack\).* 2016 bytes.*'many' at {snippets.place('many[700]')}, of 2,800 bytes"):
        snippets.launch()


def test_a_cores_kernels_and_args_share_the_config_buffer(tmp_path):
    snippets = Snippets(tmp_path, reader=NOPS.format(8000), writer=NOPS.format(8000))
    assert not snippets.launch().notes
    reader, writer = snippets.program.kernels
    reader = dataclasses.replace(reader, runtime_args=dict.fromkeys(reader.cores, (0,) * 2000))
    snippets.program = dataclasses.replace(snippets.program, kernels=(reader, writer))
    (note,) = snippets.launch().notes
    assert "too large for kernel config buffer (70656) on TENSIX" in note and "CBs take 8,112" in note


def test_wormholes_ncrisc_has_less_room_for_code(tmp_path):
    wormhole = open_emulator(chip="n150")
    (note,) = Snippets(tmp_path, wormhole, reader=NOPS.format(4200)).launch().notes
    assert "NCRISC runs from 16,384" in note and note.endswith("[check: program_size]")
    assert not Snippets(tmp_path, reader=NOPS.format(4200)).launch().notes


def test_a_function_that_only_the_emulator_inlines_counts_once(tmp_path):
    stores = "".join(f"to[{n}] = to[{n + 1}] + {n};" for n in range(100))
    text = f"""#ifdef TRISC_MATH
        volatile uint32_t words[101] = {{}};
        const auto shift = [](volatile uint32_t* to) {{ {stores} }};
        {"shift(words);" * 64}
        #endif"""
    assert not Snippets(tmp_path, compute=text).launch().notes
