"""What the LLK uses and ttsim lacks, against what tt-isa-documentation says of it."""

import numpy as np
import pytest

from tests.emu.tensix import packing, unpacking
from tests.emu.tensix.assembler import BFLOAT16, INT16, INT32, MATH, Assembler

# Bits of normal bfloat16 numbers, all different.
ROWS = np.arange(0x3C00, 0x4000, dtype=np.uint16).reshape(64, 16)


@pytest.fixture
def asm(emu, arch):
    """Both sources hold ROWS."""
    asm = Assembler(emu, arch)
    for unit in range(2):
        unpacking.fill_bank(asm, unit, (BFLOAT16, BFLOAT16), ROWS.tobytes())
    asm.turn_to(MATH)
    asm.configure(ALU_FORMAT_SPEC_REG0_SrcA=BFLOAT16, ALU_FORMAT_SPEC_REG1_SrcB=BFLOAT16)
    return asm


def packed(asm, format=BFLOAT16, mask=0xFFFF, **fields):
    """The first four rows of Dst."""
    packing.set_up(asm, False, format, format, [asm.place("output", bytes(128))], [0], masks=(mask, mask))
    asm.configure(**fields)
    asm.do("SETADCXX", 4, 63 if asm.wormhole else 15, 0)
    asm.push(packing.pack_word(asm, 0, asm.wormhole, last=True))
    *_, result = asm.run().values()
    return np.frombuffer(result, np.uint16).reshape(4, 16)


def test_the_debug_move_reads_srca(asm):
    asm.do("MOVDBGA2D", 0, 8, 0, 2, 0)
    np.testing.assert_array_equal(packed(asm), ROWS[8:12])


def test_a_row_of_srcb_rotates_or_shifts(asm):
    asm.do("SHIFTXB", 0, 0, 1)
    asm.do("SHIFTXB", 0, 1, 2)
    asm.do("MOVB2D", 0, 0, 0, 4, 0)
    np.testing.assert_array_equal(packed(asm), [ROWS[0], np.roll(ROWS[1], -1), [*ROWS[2, 1:], 0], ROWS[3]])


def test_masked_values_can_become_minus_infinity(asm):
    asm.do("MOVA2D", 0, 0, 0, 2, 0)
    result = packed(asm, mask=0x00F0, PCK_EDGE_MODE_mode=1)
    np.testing.assert_array_equal(result, np.where(np.arange(16) // 4 == 1, ROWS[:4], 0xFF80))


def test_float16_can_be_forced(asm):
    """It keeps the low five bits of the exponent, which Dst has below the mantissa."""
    asm.configure(FP16A_FORCE_Enable=1, ALU_ACC_CTRL_INT8_math_enabled=1)
    asm.do("MOVA2D", 0, 0, 0, 2, 0)
    asm.do("MOVD2B", 0, 0, 0, 2, 4)
    asm.do("MOVB2D", 0, 0, 0, 4, 0)
    np.testing.assert_array_equal(packed(asm, INT16), (ROWS[4:8] & 0x7F) << 8 | ROWS[4:8] >> 7 & 31)


def test_integers_accumulate_as_a_sign_and_a_magnitude_and_saturate(emu, arch):
    def encoded(numbers):
        return np.resize(np.abs(numbers) | np.less(numbers, 0) << 31, 16).astype(np.uint32).tobytes()

    asm, most = Assembler(emu, arch), 2**31 - 1
    unpacking.set_up(asm, 0, (INT32, INT32), encoded([5, -7, most, -most]), (16, 1, 1), to_dst=True)
    asm.do("SETADCXX", 1, 15, 0)
    asm.push(unpacking.unpack(asm, 0))
    packing.set_up(asm, True, INT32, INT32, [asm.place("sums", encoded([-8, 9, 2, -2]))], [0], accumulates=True)
    asm.do("SETADCXX", 4, 15, 0)
    asm.push(packing.pack_word(asm, 0, 1, last=True))
    assert asm.run()["1 sums"] == encoded([-3, 2, most, -most])
