"""Raw instructions, bit for bit against ttsim on both chips. They are runtime args, so one build serves."""

import numpy as np
import pytest

from tests import rig, ttsim
from tests.emu.compute.programs import stored
from tests.emu.vector.bench import SHAPE, Bench

ISSUE = """MATH(for (uint32_t i = 0; i < get_arg_val<uint32_t>(1); ++i) TT_INSN(get_arg_val<uint32_t>(2 + i)));"""
BLOCKS = 7  # each has both halves of eight registers, and room to show the flags
SETC16, HIGH_HALF, LOW_HALF = 0xB2 << 24, 15, 14
NAMES = """LOAD LOADI STORE LUT MULI ADDI DIVP2 EXEXP EXMAN IADD SHFT SETCC MOV ABS AND OR NOT LZ SETEXP SETMAN MAD ADD
    MUL PUSHC POPC SETSGN ENCC COMPC TRANSP XOR STOCH_RND NOP CAST CONFIG SWAP LOADMACRO SHFT2 LUTFP32 LE GT MUL24
    ARECIP"""
OPCODES = {name: opcode for opcode, name in enumerate(NAMES.split(), 0x70)}


def op(name, mode=0, immediate=0, c=1, d=2, a=0):
    return OPCODES[name] << 24 | a << 16 | (immediate & 0xFFF) << 12 | c << 8 | d << 4 | mode


def bare(name, mode=0, immediate=0):
    return op(name, mode, immediate, 0, 0)


def with_16_bits(name, immediate, d=2, mode=0):
    return OPCODES[name] << 24 | immediate << 8 | d << 4 | mode


def leading(name, register, mode, rest=0):
    return OPCODES[name] << 24 | register << 20 | mode << 16 | rest


def modes(name, chosen, **fields):
    return {f"{name} {mode}": [op(name, mode, **fields)] for mode in chosen}


ENABLE_ALL, NOP = bare("ENCC", 10, 3), bare("NOP")
BOTH = {
    **{f"LOADI {mode}": [leading("LOADI", 2, mode, 0xC3A5)] for mode in (0, 1, 2, 4, 8, 10)},
    **modes("MAD", [0], a=0, immediate=3),
    "MAD of a square": [op("MUL", 0, 0, 9, 3), NOP, op("MOV", 1, c=3, d=3), op("MAD", 0, 0, 3)],
    **modes("ADD", [0], a=10, immediate=3),
    **modes("MUL", [0], a=0, immediate=3, c=9),
    "MULI": [with_16_bits("MULI", 0xBFAB)],
    "ADDI": [with_16_bits("ADDI", 0x3FAB)],
    "LUT": [leading("LUT", 2, 4)],
    "LUTFP32": [op("LUTFP32", 2, c=0, d=3)],
    **modes("DIVP2", [0, 1], immediate=-100),
    **modes("EXEXP", [0, 1, 2, 10]),
    **modes("EXMAN", [0, 1]),
    **modes("IADD", [0, 1, 2, 4, 5, 6, 8, 9, 10], immediate=-77),
    **modes("SHFT", [0]),
    **modes("SHFT", [1], immediate=-5),
    **modes("SETCC", [0, 2, 4, 6], d=0),
    **modes("MOV", [0, 1, 2]),
    **modes("ABS", [0, 1]),
    **{name: [op(name)] for name in ("AND", "OR", "XOR", "NOT")},
    **modes("LZ", [0, 2, 4]),
    **modes("SETEXP", [0, 2]),
    **modes("SETEXP", [1], immediate=130),
    **modes("SETMAN", [0, 1]),
    **modes("SETSGN", [0]),
    **modes("SETSGN", [1], immediate=1),
    **modes("STOCH_RND", [1, 2, 3, 6, 7]),
    **modes("CAST", [0]),
    **modes("SWAP", [0, 1, 2, 3, 9]),
    **modes("SHFT2", [3]),
    **modes("SHFT2", [5], immediate=3),
    # By way of a tile register that is not packed.
    **{
        f"format {store} then {load}": [leading("STORE", 1, store, row), *[NOP] * 4, leading("LOAD", 2, load, row)]
        for store, load, row in ((4, 3, 160), (4, 12, 160), (12, 4, 160), (2, 2, 320), (6, 6, 320))
    },
    "TRANSP": [bare("TRANSP")],
    "else": [bare("PUSHC"), op("SETCC", d=0), op("NOT"), bare("COMPC"), op("MOV", 1, d=3), bare("POPC")],
    "constant": [ENABLE_ALL, leading("LOADI", 0, 0, 0x4049), with_16_bits("CONFIG", 0, 12), NOP, op("MOV", c=12)],
    "fixed constants": [op("MOV", c=index, d=index - 8) for index in (8, 9, 10, 11, 15)],
    "SWAP with indices": [
        *(ENABLE_ALL, with_16_bits("CONFIG", 0x104, 15, 1), NOP, op("SWAP", 1), NOP),
        *(with_16_bits("CONFIG", 0, 15, 1), NOP),
    ],
}
BLACKHOLE = {
    **modes("MAD", [1, 2, 3], a=0, immediate=3),
    **modes("MUL24", [0, 1], a=0, immediate=3, c=9),
    **modes("SHFT", [2]),
    **modes("SHFT", [3, 5, 7], immediate=-5),
    **modes("AND", [1], immediate=3),
    **modes("OR", [1], immediate=3),
    **modes("GT", [1, 8]),
    **modes("LE", [1, 8]),
    **modes("CAST", [3]),
    **modes("SHFT2", [4]),
    **modes("ARECIP", [0]),
    # ttsim flushes denormals here on Wormhole too, where the documents say that the chip does not.
    "format 3 then 4": [leading("STORE", 1, 3, 160), *[NOP] * 4, leading("LOAD", 2, 4, 160)],
}
CASES = [(chip, name) for chip, names in (("p150", BOTH | BLACKHOLE), ("n150", BOTH)) for name in names]


def program(chip, instructions, halves=(HIGH_HALF, LOW_HALF)):
    """Runs the instructions on each block, in the lanes where register 7 is negative."""
    words = [SETC16 | (26 if chip == "n150" else 31) << 16, SETC16 | 1 << 16, ENABLE_ALL]
    # That has cleared the offset, and address mode 3, which the loads and stores use.
    still = 3 << (14 if chip == "n150" else 13)
    moves = [word | still if word >> 24 in (OPCODES["LOAD"], OPCODES["STORE"]) else word for word in instructions]
    for first in range(0, BLOCKS * 36, 36):
        places = [(i, half, still | first + 4 * i + 2 * j) for i in range(8) for j, half in enumerate(halves)]
        words += [leading("LOAD", *place) for place in places]
        words += [op("SETCC", c=7, d=0), *moves, NOP, leading("STORE", 10, halves[0], still | first + 32), ENABLE_ALL]
        words += [leading("STORE", *place) for place in places]
    return len(words), *words


def awkward_words():
    """Any bits, small integers, floats of like size, floats at the ends of the range, and the special values.

    Each is in two neighbouring columns, since ttsim's Wormhole cannot unpack 32 bits."""
    rng, shape = np.random.default_rng(0), (4, 32, 16)
    floats = [rng.uniform(-4, 4, shape), rng.uniform(-300, 300, shape).round(1), rng.normal(0, 1e-19, shape)]
    floats += [rng.normal(0, 1e19, shape), rng.choice([0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 1e-40, 0.5], shape)]
    kinds = [rng.integers(0, 2**32, shape), rng.integers(-40, 40, shape), *(f.astype("f4").view("u4") for f in floats)]
    words = np.choose(rng.choice(7, shape, p=[0.15, 0.1, 0.4, 0.1, 0.08, 0.07, 0.1]), kinds)
    return words.astype(">u4").view(">u2").astype(np.uint16)


@pytest.fixture(scope="module")
def agree(emulators, tmp_path_factory):
    folder = tmp_path_factory.mktemp("instructions")

    def digests(on_ttsim, chip, words, values):
        def run(device):
            bench = Bench(device, folder, values.dtype.name, {"issue": ISSUE}, '#include "ckernel_ops.h"')
            return ttsim.digest(bench.run("issue", values, *words))

        # A device of their own: these set address modes by hand, and a chip keeps those from one program to the next.
        return run(emulators(chip)), on_ttsim(lambda: run(rig.shared_device(chip, l1_small_size=0)), chip)

    return digests


@pytest.mark.parametrize(("chip", "name"), CASES)
def test_instruction(agree, on_ttsim, chip, name):
    ours, theirs = agree(on_ttsim, chip, program(chip, (BOTH | BLACKHOLE)[name]), awkward_words())
    assert ours == theirs


@pytest.mark.parametrize("chip", rig.CHIPS)
def test_a_store_to_bfloat16_cuts_the_value_short(agree, on_ttsim, chip):
    values = stored(np.random.default_rng(0).uniform(-4, 4, SHAPE), "bfloat16")
    ours, theirs = agree(on_ttsim, chip, program(chip, BOTH["MAD 0"], halves=[0]), values)
    assert ours == theirs
