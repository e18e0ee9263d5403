"""What the emulator does not model stops the kernel, under tt-metal's name for it."""

import pytest

from tests.emu.tensix import packing, unpacking
from tests.emu.tensix.assembler import BFLOAT16, BLOCK8, MATH, Assembler
from xbench.errors import Fault, PointFailure


@pytest.fixture
def asm(emu, arch):
    return Assembler(emu, arch)


def refused(text):
    return pytest.raises(PointFailure, match=rf"player.cpp:\d+: .*does not support {text}\. Use a card or ttsim")


@pytest.mark.parametrize("name", ["DOTPV", "SHIFTXA", "ATCAS"])
def test_an_instruction(asm, name):
    asm.push(asm.instructions[name][0] << 24)
    with refused(f"the Tensix instruction {name}"):
        asm.run()


def test_an_opcode_that_has_no_name(asm):
    asm.push(0xE7 << 24)
    with refused("the Tensix opcode 0xe7"):
        asm.run()


@pytest.mark.parametrize(
    "name", ["ALU_ROUNDING_MODE_Packer_srnd_en", "THCON_SEC0_REG2_Upsample_rate", "UNPACK_MISC_CFG_CfgContextCntInc_0"]
)
def test_a_field(asm, name):
    asm.configure(**{name: 1})
    with refused(rf"setting bits \w+ of (thread )?configuration register \d+ \({name}\)"):
        asm.run()


def test_only_the_fields_that_are_not_modelled_are_named(asm):
    asm.configure(ALU_ACC_CTRL_Fp32_enabled=1, ALU_ROUNDING_MODE_Fpu_srnd_en=1, ALU_ROUNDING_MODE_GS_LF=1)
    with refused(r".* register 1 \(ALU_ROUNDING_MODE_Fpu_srnd_en, ALU_ROUNDING_MODE_GS_LF\)"):
        asm.run()


def test_a_later_register_of_the_tile_descriptor(asm):
    asm.load(1, 1 << 16)
    asm.do("WRCFG", 1, 0, asm.fields["THCON_SEC1_REG0_TileDescriptor"].register + 2)
    with refused(r".* \(THCON_SEC1_REG0_TileDescriptor\)"):
        asm.run()


def test_unpacking_from_another_thread(asm):
    asm.turn_to(MATH)
    asm.push(unpacking.unpack(asm, 0))
    with refused("UNPACR outside the unpack thread"):
        asm.run()


def test_accumulating_a_block_format(asm):
    packing.set_up(asm, False, BLOCK8, BLOCK8, [asm.place("output", bytes(512))], [0], accumulates=True)
    asm.do("SETADCXX", 4, 15, 0)
    asm.push(packing.pack_word(asm, 0, 1, last=True))
    with refused("accumulating bfloat8_b in L1"):
        asm.run()


def test_unpacking_from_far_beyond_l1_is_a_fault(asm):
    unpacking.set_up(asm, 1, (BFLOAT16, BFLOAT16), b"", (256, 1, 1))
    asm.configure(THCON_SEC1_REG3_Base_address=0x19000, THCON_SEC1_REG3_Base_cntx1_address=0x19000)
    asm.push(unpacking.unpack(asm, 1))
    with pytest.raises(Fault, match="unpacks from 0x190010, outside L1"):
        asm.run()
